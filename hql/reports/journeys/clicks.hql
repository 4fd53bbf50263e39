-- One visit or one visitor, click by click. A last page has no known stay.
-- Empty: There is no such visit or visitor. `report visits` gives the ids.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive), condition (on visit_id or visitor_id)
-- beeline -u "$URL" -f clicks.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07 \
--   --hivevar condition="visit_id = '0123456789abcdef'"
SELECT
  time_local, visit_id, step, path, query,
  IF(is_exit, NULL, stay_seconds) AS stay_seconds,
  referrer, time_ms
FROM dw_pageview
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND ${hivevar:condition}
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
ORDER BY time_ms, visit_id, step;
