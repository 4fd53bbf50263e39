-- Where visits begin, and how often they end there too.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f entry_pages.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_entry_page, SUM(visits) AS visits, ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
    ROUND(AVG(pageviews), 2) AS pages_per_visit
  FROM (
    SELECT is_bounce, pageviews, 1 AS visits, COALESCE(entry_page, entry_path) AS by_entry_page
    FROM dw_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY by_entry_page
),

figures AS (
  SELECT
    by_entry_page, COALESCE(visits, 0) AS visits, bounce_rate, pages_per_visit,
    ROUND(COALESCE(visits, 0) / NULLIF(SUM(visits) OVER (), 0), 4) AS share
  FROM part_1
)

SELECT by_entry_page AS `entry_path`, visits, share, bounce_rate, pages_per_visit
FROM figures
ORDER BY visits DESC NULLS LAST, `entry_path` NULLS LAST
LIMIT 50;
