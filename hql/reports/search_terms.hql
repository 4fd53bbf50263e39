-- What visitors searched for, where the search engine passes it on.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f search_terms.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  search_term,
  COUNT(*) AS visits,
  ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
  ROUND(AVG(pageviews), 2) AS pages_per_visit
FROM dw_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND search_term IS NOT NULL
GROUP BY search_term
ORDER BY visits DESC, search_term
LIMIT 50;
