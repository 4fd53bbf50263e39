-- One row counts the lines of one raw file that have the same day and kind, or reason for rejection.
-- Kept: with its raw file
-- Parameters: warehouse (the folder that holds the tables)
-- beeline -u "$URL" -f dwd_ledger.hql --hivevar warehouse=hdfs:///clickcomb
CREATE EXTERNAL TABLE IF NOT EXISTS dwd_ledger (
  file_name STRING COMMENT 'The base name of the raw file: a piece of a loaded file, or a dropped one',
  request_datestr STRING COMMENT 'The day that the requests fall on. NULL for rejects',
  kind STRING COMMENT 'The kind of the requests. NULL for rejects',
  reason STRING COMMENT 'The reason for the rejects. NULL for requests',
  line_count BIGINT COMMENT 'How many lines',
  last_ms BIGINT COMMENT 'The time of the latest of the requests'
)
COMMENT 'One row counts the lines of one raw file that have the same day and kind, or reason for rejection.'
PARTITIONED BY (
  datestr STRING COMMENT 'The day of the raw partition',
  source STRING COMMENT 'The source of the raw partition'
)
STORED AS PARQUET
LOCATION '${hivevar:warehouse}/dwd_ledger'
TBLPROPERTIES ('parquet.compression' = 'SNAPPY', 'auto.purge' = 'true');
