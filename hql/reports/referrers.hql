-- The other sites that visits come from. A site with many domains, such as Google, is one row.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f referrers.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  referrer_source,
  COUNT(*) AS visits,
  COUNT(DISTINCT visitor_id) AS visitors,
  ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
  ROUND(AVG(pageviews), 2) AS pages_per_visit
FROM dw_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND referrer_source IS NOT NULL
GROUP BY referrer_source
ORDER BY visits DESC, referrer_source
LIMIT 50;
