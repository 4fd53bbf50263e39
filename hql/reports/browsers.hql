-- Visits by browser, and how many pages each is used for.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f browsers.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    COALESCE(by_browser, '(unknown)') AS by_browser, SUM(visits) AS visits,
    ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate, ROUND(AVG(pageviews), 2) AS clicks_per_visit
  FROM (
    SELECT is_bounce, pageviews, 1 AS visits, browser AS by_browser
    FROM dw_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY COALESCE(by_browser, '(unknown)')
),

figures AS (
  SELECT
    by_browser, COALESCE(visits, 0) AS visits, bounce_rate, clicks_per_visit,
    ROUND(COALESCE(visits, 0) / NULLIF(SUM(visits) OVER (), 0), 4) AS share
  FROM part_1
)

SELECT by_browser AS `browser`, visits, share, bounce_rate, clicks_per_visit
FROM figures
ORDER BY visits DESC NULLS LAST, `browser` NULLS LAST
LIMIT 50;
