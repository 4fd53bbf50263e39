-- Visitors, visits and pageviews, day by day.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f overview.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_datestr, COUNT(DISTINCT visitor_id) AS visitors, SUM(visits) AS visits,
    SUM(pageviews) AS pageviews, ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
    ROUND(AVG(duration_seconds), 1) AS mean_duration_seconds,
    PERCENTILE(duration_seconds, 0.5) AS median_duration_seconds,
    ROUND(AVG(pageviews), 2) AS pages_per_visit
  FROM (
    SELECT duration_seconds, is_bounce, pageviews, visitor_id, 1 AS visits, datestr AS by_datestr
    FROM dws_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY by_datestr
),

figures AS (
  SELECT
    by_datestr, COALESCE(visitors, 0) AS visitors, COALESCE(visits, 0) AS visits,
    COALESCE(pageviews, 0) AS pageviews, bounce_rate, mean_duration_seconds, median_duration_seconds,
    pages_per_visit
  FROM part_1
)

SELECT
  by_datestr AS `datestr`, visitors, visits, pageviews, bounce_rate, mean_duration_seconds,
  median_duration_seconds, pages_per_visit
FROM figures
ORDER BY `datestr`, visitors DESC NULLS LAST;
