-- The events, the visits that had them, and the sum of their values.
-- Empty: There was no event. They are named under [events] in the settings.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f events.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  event,
  COUNT(*) AS events,
  COUNT(DISTINCT visit_id) AS visits,
  COALESCE(ROUND(SUM(value), 4), 0) AS event_value
FROM dw_event
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY event
ORDER BY events DESC, event
LIMIT 50;
