-- The figures of the pages report for each section of the site.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f sections.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    COALESCE(by_section, '(none)') AS by_section, SUM(pageviews) AS pageviews, SUM(entries) AS entries,
    SUM(exits) AS exits, ROUND(SUM(exits) / SUM(pageviews), 4) AS exit_rate,
    ROUND(SUM(stay_seconds) / NULLIF(SUM(pageviews) - SUM(exits), 0), 1) AS mean_stay_seconds
  FROM (
    SELECT entries, exits, pageviews, stay_seconds, section AS by_section
    FROM dws_page
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY COALESCE(by_section, '(none)')
),

figures AS (
  SELECT
    by_section, COALESCE(pageviews, 0) AS pageviews, COALESCE(entries, 0) AS entries,
    COALESCE(exits, 0) AS exits, exit_rate, mean_stay_seconds
  FROM part_1
)

SELECT by_section AS `section`, pageviews, entries, exits, exit_rate, mean_stay_seconds
FROM figures
ORDER BY pageviews DESC NULLS LAST, `section` NULLS LAST
LIMIT 50;
