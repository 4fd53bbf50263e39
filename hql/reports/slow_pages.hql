-- The pages that the server is slowest to send.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f slow_pages.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_page, ROUND(PERCENTILE(response_ms, 0.95), 2) AS p95_response_ms,
    ROUND(PERCENTILE(response_ms, 0.5), 1) AS median_response_ms, COUNT(response_ms) AS timed_views
  FROM (
    SELECT response_ms, COALESCE(page, path) AS by_page
    FROM dw_pageview
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY by_page
),

figures AS (
  SELECT by_page, p95_response_ms, median_response_ms, timed_views
  FROM part_1
)

SELECT by_page AS `page`, p95_response_ms, median_response_ms, timed_views
FROM figures
WHERE NOT COALESCE(p95_response_ms IS NULL, FALSE)
ORDER BY p95_response_ms DESC NULLS LAST, `page` NULLS LAST
LIMIT 50;
