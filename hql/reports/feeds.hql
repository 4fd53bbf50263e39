-- The feeds that were fetched. Most feed readers are robots, so theirs are counted too, apart.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f feeds.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  path,
  SUM(IF(is_bot, 0, requests)) AS requests,
  SUM(IF(is_bot, requests, 0)) AS bot_requests
FROM dws_url
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND kind = 'feed'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY path
ORDER BY requests DESC, bot_requests DESC, path
LIMIT 50;
