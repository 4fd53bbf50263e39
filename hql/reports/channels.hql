-- The kinds of place that visits come from: search, social, email and so on.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f channels.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_channel, SUM(visits) AS visits, ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
    ROUND(AVG(duration_seconds), 1) AS mean_duration_seconds, ROUND(AVG(pageviews), 2) AS pages_per_visit
  FROM (
    SELECT duration_seconds, is_bounce, pageviews, 1 AS visits, channel AS by_channel
    FROM dw_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY by_channel
),

figures AS (
  SELECT
    by_channel, COALESCE(visits, 0) AS visits, bounce_rate, mean_duration_seconds, pages_per_visit,
    ROUND(COALESCE(visits, 0) / NULLIF(SUM(visits) OVER (), 0), 4) AS share
  FROM part_1
)

SELECT by_channel AS `channel`, visits, share, bounce_rate, mean_duration_seconds, pages_per_visit
FROM figures
ORDER BY visits DESC NULLS LAST, `channel` NULLS LAST;
