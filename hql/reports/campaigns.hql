-- Visits by the utm_ tags on the link that began them, in lower case.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f campaigns.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    COALESCE(by_utm_campaign, '(none)') AS by_utm_campaign,
    COALESCE(by_utm_source, '(none)') AS by_utm_source,
    COALESCE(by_utm_medium, '(none)') AS by_utm_medium, SUM(visits) AS visits,
    ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate, ROUND(AVG(pageviews), 2) AS pages_per_visit,
    COUNT(goals) AS conversions
  FROM (
    SELECT
      goals, is_bounce, pageviews, 1 AS visits, LOWER(utm_campaign) AS by_utm_campaign,
      LOWER(utm_source) AS by_utm_source, LOWER(utm_medium) AS by_utm_medium
    FROM dw_visit
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  WHERE by_utm_campaign IS NOT NULL OR by_utm_source IS NOT NULL OR by_utm_medium IS NOT NULL
  GROUP BY COALESCE(by_utm_campaign, '(none)'), COALESCE(by_utm_source, '(none)'), COALESCE(by_utm_medium, '(none)')
),

figures AS (
  SELECT
    by_utm_campaign, by_utm_source, by_utm_medium, COALESCE(visits, 0) AS visits, bounce_rate,
    pages_per_visit, COALESCE(conversions, 0) AS conversions
  FROM part_1
)

SELECT
  by_utm_campaign AS `utm_campaign`, by_utm_source AS `utm_source`, by_utm_medium AS `utm_medium`,
  visits, bounce_rate, pages_per_visit, conversions
FROM figures
ORDER BY visits DESC NULLS LAST, `utm_campaign` NULLS LAST, `utm_source` NULLS LAST, `utm_medium` NULLS LAST
LIMIT 50;
