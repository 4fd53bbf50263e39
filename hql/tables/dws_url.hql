-- One row counts the requests of one day for one download, feed or URL that failed.
-- Kept: always
-- Redacted: path, linked_from, page
-- Parameters: warehouse (the folder that holds the tables)
-- beeline -u "$URL" -f dws_url.hql --hivevar warehouse=hdfs:///clickcomb
CREATE EXTERNAL TABLE IF NOT EXISTS dws_url (
  kind STRING COMMENT 'download, feed or error',
  path STRING COMMENT 'The URL up to its question mark, as it was sent but for secrets',
  status INT COMMENT 'The HTTP status',
  linked_from STRING COMMENT 'For an error, the referrer without its query string, which could name a person',
  is_bot BOOLEAN COMMENT 'Whether robots made the requests',
  requests BIGINT COMMENT 'How many requests',
  bytes_sent BIGINT COMMENT 'The size of the responses',
  page STRING COMMENT 'The path after the [pages] rules'
)
COMMENT 'One row counts the requests of one day for one download, feed or URL that failed.'
PARTITIONED BY (
  datestr STRING COMMENT 'The day of the requests, in the site zone'
)
STORED AS PARQUET
LOCATION '${hivevar:warehouse}/dws_url'
TBLPROPERTIES ('parquet.compression' = 'SNAPPY', 'auto.purge' = 'true');
