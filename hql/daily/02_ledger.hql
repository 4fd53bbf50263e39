-- Accounts for every line of these raw days, file by file. It is also how a loader learns which days they touch.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- Days: raw
-- beeline -u "$URL" -f 02_ledger.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: first_open_day
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=20000;
SET hive.exec.max.dynamic.partitions.pernode=20000;
SET hive.stats.column.autogather=false;  -- noqa: CP04

INSERT OVERWRITE TABLE dwd_ledger PARTITION (datestr, source)
SELECT
  file_name, request_datestr, kind, reason,
  COUNT(*) AS line_count,
  MAX(time_ms) AS last_ms,
  raw_datestr AS datestr, source
FROM (
  SELECT raw_datestr, source, file_name, datestr AS request_datestr, kind, CAST(NULL AS STRING) AS reason, time_ms
  FROM dwd_request
  WHERE
    raw_datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
    AND datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
  UNION ALL
  SELECT
    datestr AS raw_datestr, source, file_name,
    CAST(NULL AS STRING) AS request_datestr, CAST(NULL AS STRING) AS kind, reason, CAST(NULL AS BIGINT) AS time_ms
  FROM dwd_reject
  WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
) AS outcomes
GROUP BY raw_datestr, source, file_name, request_datestr, kind, reason
DISTRIBUTE BY datestr;  -- the table is small, so this keeps it to one file a partition
