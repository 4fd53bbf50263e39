-- Visits by kind of device.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f devices.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  COALESCE(device, '(unknown)') AS device,
  COUNT(*) AS visits,
  ROUND(COUNT(*) / SUM(COUNT(*)) OVER (), 4) AS share,
  ROUND(AVG(IF(is_bounce, 1, 0)), 4) AS bounce_rate,
  ROUND(AVG(pageviews), 2) AS pages_per_visit
FROM dw_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY device
ORDER BY visits DESC, device;
