-- One row is the signs that a visitor left with one agent on one day.
-- Kept: open days
-- Personal: visitor_id
-- Parameters: warehouse (the folder that holds the tables)
-- beeline -u "$URL" -f dwd_trail.hql --hivevar warehouse=hdfs:///clickcomb
CREATE EXTERNAL TABLE IF NOT EXISTS dwd_trail (
  visitor_id STRING COMMENT 'A hash of the visits.visitor fields',
  start_ms BIGINT COMMENT 'The time of their first request, in epoch milliseconds',
  user_agent STRING COMMENT 'The User-Agent header',
  signs STRING COMMENT 'What their requests show, joined by commas. Not all of it counts as evidence on every site',
  assets BIGINT COMMENT 'The assets that they fetched for a page of the site, its icon aside',
  stray_assets BIGINT COMMENT 'Those that they fetched with no referrer, or with that of another site'
)
COMMENT 'One row is the signs that a visitor left with one agent on one day.'
PARTITIONED BY (
  datestr STRING COMMENT 'The day, in the site zone'
)
STORED AS PARQUET
LOCATION '${hivevar:warehouse}/dwd_trail'
TBLPROPERTIES ('parquet.compression' = 'SNAPPY', 'auto.purge' = 'true');
