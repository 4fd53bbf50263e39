-- Visits by the utm_ tags on the link that began them, in lower case.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f campaigns.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  COALESCE(LOWER(utm_campaign), '(none)') AS utm_campaign,
  COALESCE(LOWER(utm_source), '(none)') AS utm_source,
  COALESCE(LOWER(utm_medium), '(none)') AS utm_medium,
  COUNT(*) AS visits,
  ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
  ROUND(AVG(pageviews), 2) AS pages_per_visit,
  COUNT(goals) AS conversions
FROM dw_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND COALESCE(utm_campaign, utm_source, utm_medium) IS NOT NULL
GROUP BY
  COALESCE(LOWER(utm_campaign), '(none)'), COALESCE(LOWER(utm_source), '(none)'), COALESCE(LOWER(utm_medium), '(none)')
ORDER BY visits DESC, utm_campaign, utm_source, utm_medium
LIMIT 50;
