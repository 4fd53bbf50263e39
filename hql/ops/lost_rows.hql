-- Raw days that no longer have the requests and rejects which the ledger counted, as when a table's file is deleted.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- deploy.sh fills in the rest: first_open_day
SELECT raw_datestr
FROM (
  SELECT raw_datestr, 1 AS line_count
  FROM dwd_request
  WHERE
    raw_datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
    AND datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
  UNION ALL
  SELECT datestr AS raw_datestr, 1 AS line_count
  FROM dwd_reject
  WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  UNION ALL
  SELECT datestr AS raw_datestr, -line_count AS line_count
  FROM dwd_ledger
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND (request_datestr IS NULL OR request_datestr >= '${hivevar:first_open_day}')
) AS counted
GROUP BY raw_datestr
HAVING SUM(line_count) != 0;
