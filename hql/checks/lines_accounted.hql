-- Raw partitions whose lines are not exactly their requests and rejects, or not what the ledger says.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f lines_accounted.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: first_open_day
WITH counted AS (
  SELECT datestr, source, COUNT(*) AS raw_lines, 0 AS outcomes, 0 AS in_ledger
  FROM ods_weblog
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY datestr, source
  UNION ALL
  SELECT raw_datestr AS datestr, source, 0 AS raw_lines, COUNT(*) AS outcomes, 0 AS in_ledger
  FROM dwd_request
  WHERE
    raw_datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
  GROUP BY raw_datestr, source
  UNION ALL
  SELECT datestr, source, 0 AS raw_lines, COUNT(*) AS outcomes, 0 AS in_ledger
  FROM dwd_reject
  WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  GROUP BY datestr, source
  UNION ALL
  SELECT datestr, source, 0 AS raw_lines, 0 AS outcomes, SUM(line_count) AS in_ledger
  FROM dwd_ledger
  WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  GROUP BY datestr, source
),

totals AS (
  SELECT
    datestr, source,
    SUM(raw_lines) AS raw_lines, SUM(outcomes) AS requests_and_rejects, SUM(in_ledger) AS in_ledger
  FROM counted
  GROUP BY datestr, source
)

SELECT datestr, source, raw_lines, requests_and_rejects, in_ledger
FROM totals
WHERE raw_lines != requests_and_rejects OR raw_lines != in_ledger
ORDER BY datestr, source;
