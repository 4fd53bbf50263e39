-- What each day holds. A reject has no day of its own, so it counts on the day of its raw partition.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f status.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH counted AS (
  SELECT
    COALESCE(request_datestr, datestr) AS datestr,
    IF(reason IS NULL, 0, line_count) AS rejects, IF(reason IS NULL, line_count, 0) AS requests,
    0 AS pageviews, 0 AS visits, last_ms
  FROM dwd_ledger
  WHERE reason IS NULL OR reason != 'closed_day'
  UNION ALL
  SELECT datestr, 0 AS rejects, 0 AS requests, COUNT(*) AS pageviews, 0 AS visits, CAST(NULL AS BIGINT) AS last_ms
  FROM dw_pageview
  GROUP BY datestr
  UNION ALL
  SELECT datestr, 0 AS rejects, 0 AS requests, 0 AS pageviews, COUNT(*) AS visits, CAST(NULL AS BIGINT) AS last_ms
  FROM dw_visit
  GROUP BY datestr
)

SELECT
  datestr,
  SUM(rejects + requests) AS `lines`, SUM(rejects) AS rejects, SUM(requests) AS requests,
  SUM(pageviews) AS pageviews, SUM(visits) AS visits, MAX(last_ms) AS last_ms
FROM counted
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY datestr
ORDER BY datestr;
