-- Each day's visitors: those who never came before that day, and the rest.
-- Counts: visitors, new_visitors, returning_visitors
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f new_and_returning.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH first_days AS (
  SELECT history.visitor_id, MIN(history.datestr) AS first_datestr
  FROM dws_visit AS history
  WHERE history.datestr <= '${hivevar:last_day}' AND NOT history.is_bot
  GROUP BY history.visitor_id
),

visitors AS (
  SELECT DISTINCT datestr, visitor_id
  FROM dws_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
)

SELECT
  visitors.datestr,
  COUNT(*) AS visitors,
  SUM(IF(visitors.datestr = first_days.first_datestr, 1, 0)) AS new_visitors,
  SUM(IF(visitors.datestr > first_days.first_datestr, 1, 0)) AS returning_visitors
FROM visitors
INNER JOIN first_days ON visitors.visitor_id = first_days.visitor_id
GROUP BY visitors.datestr
ORDER BY visitors.datestr;
