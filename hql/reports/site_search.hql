-- What was searched for on the site, in lower case, and how often the visit ended there.
-- Empty: No page had a search in its query string. The keys are pages.search_keys in the settings.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f site_search.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  LOWER(site_search) AS site_search,
  COUNT(*) AS pageviews,
  COUNT(DISTINCT visit_id) AS searching_visits,
  ROUND(AVG(IF(is_exit, 1, 0)), 4) AS exit_rate
FROM dw_pageview
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND site_search IS NOT NULL
GROUP BY LOWER(site_search)
ORDER BY pageviews DESC, site_search
LIMIT 50;
