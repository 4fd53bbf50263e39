-- Visitors, visits and pageviews, day by day.
-- A visit and all its pages count on the day that it began.
-- Counts: visitors, visits, pageviews
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f overview.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  datestr,
  COUNT(DISTINCT visitor_id) AS visitors,
  COUNT(*) AS visits,
  SUM(pageviews) AS pageviews,
  ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
  ROUND(AVG(duration_seconds), 1) AS mean_duration_seconds,
  PERCENTILE(duration_seconds, 0.5) AS median_duration_seconds,
  ROUND(AVG(pageviews), 2) AS pages_per_visit
FROM dws_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY datestr
ORDER BY datestr;
