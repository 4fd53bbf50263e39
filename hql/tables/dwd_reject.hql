-- One row is a raw line that is not a request.
-- Kept: with its raw file
-- Parameters: warehouse (the folder that holds the tables)
-- beeline -u "$URL" -f dwd_reject.hql --hivevar warehouse=hdfs:///clickcomb
CREATE EXTERNAL TABLE IF NOT EXISTS dwd_reject (
  line STRING COMMENT 'Its first 65,536 characters, with unprintable bytes spelled out. NULL where it is withheld',
  reason STRING COMMENT 'blank, header, closed_day, or why it could not be read',
  file_name STRING COMMENT 'The base name of the raw file: a piece of a loaded file, or a dropped one',
  file_offset BIGINT COMMENT 'Where the line begins in that file, in uncompressed bytes'
)
COMMENT 'One row is a raw line that is not a request.'
PARTITIONED BY (
  datestr STRING COMMENT 'The day of the raw partition',
  source STRING COMMENT 'The source of the raw partition'
)
STORED AS PARQUET
LOCATION '${hivevar:warehouse}/dwd_reject'
TBLPROPERTIES ('parquet.compression' = 'SNAPPY', 'auto.purge' = 'true');
