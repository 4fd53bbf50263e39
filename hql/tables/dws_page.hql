-- One row counts the views of one page on one day, by people or by robots.
-- Kept: always
-- Redacted: path, section, page
-- Parameters: warehouse (the folder that holds the tables)
-- beeline -u "$URL" -f dws_page.hql --hivevar warehouse=hdfs:///clickcomb
CREATE EXTERNAL TABLE IF NOT EXISTS dws_page (
  path STRING COMMENT 'The URL up to its question mark, as it was sent but for secrets',
  section STRING COMMENT 'The first of [sections] that matches, or else the first path segment',
  is_bot BOOLEAN COMMENT 'Whether robots made the visits',
  pageviews BIGINT COMMENT 'How many views',
  entries BIGINT COMMENT 'How many of them began a visit',
  exits BIGINT COMMENT 'How many of them ended a visit',
  stay_seconds BIGINT COMMENT 'The time to the next page, summed over the views that had one',
  page STRING COMMENT 'The path after the [pages] rules'
)
COMMENT 'One row counts the views of one page on one day, by people or by robots.'
PARTITIONED BY (
  datestr STRING COMMENT 'The day of the pageviews, in the site zone'
)
STORED AS PARQUET
LOCATION '${hivevar:warehouse}/dws_page'
TBLPROPERTIES ('parquet.compression' = 'SNAPPY', 'auto.purge' = 'true');
