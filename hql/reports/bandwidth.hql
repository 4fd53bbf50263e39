-- Requests and bytes by kind. Robots use bandwidth too, so theirs are counted apart.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f bandwidth.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  kind,
  SUM(IF(is_bot, 0, bytes_sent)) AS bytes_sent,
  SUM(IF(is_bot, 0, requests)) AS requests,
  SUM(IF(is_bot, bytes_sent, 0)) AS bot_bytes_sent,
  SUM(IF(is_bot, requests, 0)) AS bot_requests
FROM dws_hour
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY kind
ORDER BY bytes_sent DESC, kind;
