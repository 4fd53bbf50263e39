-- The latest visits, with the ids that `paths --visit` and `paths --visitor` take.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f visits.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT start_local, visit_id, visitor_id, channel, entry_path, pageviews, duration_seconds
FROM dw_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
ORDER BY start_local DESC, visit_id
LIMIT 20;
