-- The visits of people, by what the log lacks to tell them from robots. NULL is nothing.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f doubts.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT doubt, COUNT(*) AS visits
FROM dws_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY doubt;
