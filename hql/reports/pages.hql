-- The most viewed pages, how often they end a visit, and the time spent on them.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f pages.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_page, SUM(pageviews) AS pageviews, SUM(entries) AS entries, SUM(exits) AS exits,
    ROUND(SUM(exits) / SUM(pageviews), 4) AS exit_rate,
    ROUND(SUM(stay_seconds) / NULLIF(SUM(pageviews) - SUM(exits), 0), 1) AS mean_stay_seconds
  FROM (
    SELECT entries, exits, pageviews, stay_seconds, COALESCE(page, path) AS by_page
    FROM dws_page
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY by_page
),

figures AS (
  SELECT
    by_page, COALESCE(pageviews, 0) AS pageviews, COALESCE(entries, 0) AS entries,
    COALESCE(exits, 0) AS exits, exit_rate, mean_stay_seconds
  FROM part_1
)

SELECT by_page AS `path`, pageviews, entries, exits, exit_rate, mean_stay_seconds
FROM figures
ORDER BY pageviews DESC NULLS LAST, `path` NULLS LAST
LIMIT 50;
