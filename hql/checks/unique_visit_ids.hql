-- Visit ids that occur more than once.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f unique_visit_ids.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT MIN(datestr) AS datestr, visit_id, COUNT(*) AS copies
FROM dw_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY visit_id
HAVING COUNT(*) > 1
ORDER BY datestr, visit_id
LIMIT 1000;
