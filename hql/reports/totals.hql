-- The figures of the overview for the whole range, with each visitor counted once.
-- Hive 4 fails on COUNT(DISTINCT) beside PERCENTILE where there is no GROUP BY, so first visits are counted instead.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f totals.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH visits AS (
  SELECT
    pageviews, duration_seconds, is_bounce,
    ROW_NUMBER() OVER (PARTITION BY visitor_id ORDER BY datestr) AS nth_visit
  FROM dws_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
)

SELECT
  COUNT(IF(nth_visit = 1, 1, NULL)) AS visitors,
  COUNT(*) AS visits,
  COALESCE(SUM(pageviews), 0) AS pageviews,
  ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
  ROUND(AVG(duration_seconds), 1) AS mean_duration_seconds,
  PERCENTILE(duration_seconds, 0.5) AS median_duration_seconds,
  ROUND(AVG(pageviews), 2) AS pages_per_visit
FROM visits;
