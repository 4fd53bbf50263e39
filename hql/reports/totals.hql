-- The figures of the overview for the whole range, with each visitor counted once.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f totals.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT COUNT(DISTINCT visitor_id) AS visitors
  FROM (
    SELECT visitor_id
    FROM dws_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
),

part_2 AS (
  SELECT
    SUM(visits) AS visits, SUM(pageviews) AS pageviews, ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
    ROUND(AVG(duration_seconds), 1) AS mean_duration_seconds,
    PERCENTILE(duration_seconds, 0.5) AS median_duration_seconds,
    ROUND(AVG(pageviews), 2) AS pages_per_visit
  FROM (
    SELECT duration_seconds, is_bounce, pageviews, 1 AS visits
    FROM dws_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
),

parts AS (
  SELECT
    visitors, NULL AS visits, NULL AS pageviews, NULL AS bounce_rate, NULL AS mean_duration_seconds,
    NULL AS median_duration_seconds, NULL AS pages_per_visit
  FROM part_1
  UNION ALL
  SELECT
    NULL AS visitors, visits, pageviews, bounce_rate, mean_duration_seconds, median_duration_seconds,
    pages_per_visit
  FROM part_2
),

merged AS (
  SELECT
    MAX(visitors) AS visitors, MAX(visits) AS visits, MAX(pageviews) AS pageviews,
    MAX(bounce_rate) AS bounce_rate, MAX(mean_duration_seconds) AS mean_duration_seconds,
    MAX(median_duration_seconds) AS median_duration_seconds, MAX(pages_per_visit) AS pages_per_visit
  FROM parts
),

figures AS (
  SELECT
    COALESCE(visitors, 0) AS visitors, COALESCE(visits, 0) AS visits, COALESCE(pageviews, 0) AS pageviews,
    bounce_rate, mean_duration_seconds, median_duration_seconds, pages_per_visit
  FROM merged
)

SELECT
  visitors, visits, pageviews, bounce_rate, mean_duration_seconds, median_duration_seconds,
  pages_per_visit
FROM figures;
