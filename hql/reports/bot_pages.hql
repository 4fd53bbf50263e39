-- The pages that each class of robot fetches: search engines, AI crawlers, monitors and so on.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f bot_pages.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    COALESCE(by_bot_class, '(unknown)') AS by_bot_class, COALESCE(by_page, '(unknown)') AS by_page,
    SUM(pageviews) AS pageviews, COUNT(DISTINCT bot_name) AS named_bots, MAX(time_local) AS last_fetched
  FROM (
    SELECT bot_name, 1 AS pageviews, time_local, bot_class AS by_bot_class, COALESCE(page, path) AS by_page
    FROM dw_pageview
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = TRUE)
  ) AS chosen
  GROUP BY COALESCE(by_bot_class, '(unknown)'), COALESCE(by_page, '(unknown)')
),

figures AS (
  SELECT by_bot_class, by_page, COALESCE(pageviews, 0) AS pageviews, named_bots, last_fetched
  FROM part_1
)

SELECT by_bot_class AS `bot_class`, by_page AS `page`, pageviews, named_bots, last_fetched
FROM figures
ORDER BY pageviews DESC NULLS LAST, `bot_class` NULLS LAST, `page` NULLS LAST
LIMIT 50;
