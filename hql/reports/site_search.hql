-- What was searched for on the site, in lower case, and how often the visit ended there.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f site_search.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_site_search, SUM(pageviews) AS pageviews, COUNT(DISTINCT visit_id) AS searching_visits,
    ROUND(SUM(exits) / SUM(pageviews), 4) AS exit_rate
  FROM (
    SELECT IF(is_exit, 1, 0) AS exits, 1 AS pageviews, visit_id, LOWER(site_search) AS by_site_search
    FROM dw_pageview
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  WHERE by_site_search IS NOT NULL
  GROUP BY by_site_search
),

figures AS (
  SELECT by_site_search, COALESCE(pageviews, 0) AS pageviews, searching_visits, exit_rate
  FROM part_1
)

SELECT by_site_search AS `site_search`, pageviews, searching_visits, exit_rate
FROM figures
ORDER BY pageviews DESC NULLS LAST, `site_search` NULLS LAST
LIMIT 50;
