-- Visits begun and pages viewed in each hour of the week. Weekday 1 is Monday.
-- Keys: weekday, hour_of_day
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f weekdays.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH hours AS (
  SELECT PMOD(DATEDIFF(datestr, '1970-01-05'), 7) + 1 AS weekday, hour_of_day, visits, requests
  FROM dws_hour
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot AND kind = 'page'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
)

SELECT weekday, hour_of_day, SUM(visits) AS visits, SUM(requests) AS pageviews
FROM hours
GROUP BY weekday, hour_of_day
ORDER BY weekday, hour_of_day;
