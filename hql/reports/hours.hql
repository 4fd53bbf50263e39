-- Visits begun and pages viewed in each hour of the day.
-- Keys: hour_of_day
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f hours.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  hour_of_day,
  SUM(visits) AS visits,
  SUM(requests) AS pageviews
FROM dws_hour
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot AND kind = 'page'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY hour_of_day
ORDER BY hour_of_day;
