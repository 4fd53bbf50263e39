-- The other sites that visits come from. A site with many domains, such as Google, is one row.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f referrers.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_referrer_source, SUM(visits) AS visits, COUNT(DISTINCT visitor_id) AS visitors,
    ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate, ROUND(AVG(pageviews), 2) AS pages_per_visit
  FROM (
    SELECT is_bounce, pageviews, visitor_id, 1 AS visits, referrer_source AS by_referrer_source
    FROM dw_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  WHERE by_referrer_source IS NOT NULL
  GROUP BY by_referrer_source
),

figures AS (
  SELECT
    by_referrer_source, COALESCE(visits, 0) AS visits, COALESCE(visitors, 0) AS visitors, bounce_rate,
    pages_per_visit
  FROM part_1
)

SELECT by_referrer_source AS `referrer_source`, visits, visitors, bounce_rate, pages_per_visit
FROM figures
ORDER BY visits DESC NULLS LAST, `referrer_source` NULLS LAST
LIMIT 50;
