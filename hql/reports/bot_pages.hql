-- The pages that each class of robot fetches: search engines, AI crawlers, monitors and so on.
-- Keys: bot_class, page
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f bot_pages.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  COALESCE(bot_class, '(unknown)') AS bot_class,
  COALESCE(page, path) AS page,
  COUNT(*) AS pageviews,
  COUNT(DISTINCT bot_name) AS named_bots,
  MAX(time_local) AS last_fetched
FROM dw_pageview
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY bot_class, COALESCE(page, path)
ORDER BY pageviews DESC, bot_class, page
LIMIT 50;
