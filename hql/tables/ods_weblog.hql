-- One row is a raw log line.
-- No line holds a line feed, so with that as the separator and the mark of NULL, every line stays whole.
-- Kept: with its raw file
-- Parameters: warehouse (the folder that holds the tables)
-- beeline -u "$URL" -f ods_weblog.hql --hivevar warehouse=hdfs:///clickcomb
CREATE EXTERNAL TABLE IF NOT EXISTS ods_weblog (
  line STRING COMMENT 'The bytes as they came'
)
COMMENT 'One row is a raw log line.'
PARTITIONED BY (
  datestr STRING COMMENT 'The UTC day on which the piece begins, or the folder that a shipper chose',
  source STRING COMMENT 'The [sources] entry that says how to read it'
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\n' NULL DEFINED AS '\n'
STORED AS TEXTFILE
LOCATION '${hivevar:warehouse}/ods_weblog';
