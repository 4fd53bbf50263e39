-- What visitors searched for, where the search engine passes it on.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f search_terms.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_search_term, SUM(visits) AS visits, ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
    ROUND(AVG(pageviews), 2) AS pages_per_visit
  FROM (
    SELECT is_bounce, pageviews, 1 AS visits, search_term AS by_search_term
    FROM dw_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  WHERE by_search_term IS NOT NULL
  GROUP BY by_search_term
),

figures AS (
  SELECT by_search_term, COALESCE(visits, 0) AS visits, bounce_rate, pages_per_visit
  FROM part_1
)

SELECT by_search_term AS `search_term`, visits, bounce_rate, pages_per_visit
FROM figures
ORDER BY visits DESC NULLS LAST, `search_term` NULLS LAST
LIMIT 50;
