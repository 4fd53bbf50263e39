-- Where visits end.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f exit_pages.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT by_exit_page, SUM(visits) AS visits, ROUND(AVG(pageviews), 2) AS pages_per_visit
  FROM (
    SELECT pageviews, 1 AS visits, COALESCE(exit_page, exit_path) AS by_exit_page
    FROM dw_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY by_exit_page
),

figures AS (
  SELECT
    by_exit_page, COALESCE(visits, 0) AS visits, pages_per_visit,
    ROUND(COALESCE(visits, 0) / NULLIF(SUM(visits) OVER (), 0), 4) AS share
  FROM part_1
)

SELECT by_exit_page AS `exit_path`, visits, share, pages_per_visit
FROM figures
ORDER BY visits DESC NULLS LAST, `exit_path` NULLS LAST
LIMIT 50;
