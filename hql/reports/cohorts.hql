-- Of the visitors who first came in a week, how many came in each later week.
-- Weeks begin on Monday. Only first days and returns within the range count.
-- is_part_week marks a row whose first or later week is cut short by the range, or by the ends of the logs.
-- Keys: first_week, weeks_later
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f cohorts.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH days AS (
  SELECT
    history.visitor_id, history.datestr,
    DATE_SUB(history.datestr, PMOD(DATEDIFF(history.datestr, '1970-01-05'), 7)) AS monday
  FROM dws_visit AS history
  WHERE history.datestr <= '${hivevar:last_day}' AND NOT history.is_bot
),

first_days AS (
  SELECT visitor_id, MIN(datestr) AS datestr, MIN(monday) AS monday
  FROM days
  GROUP BY visitor_id
),

visitors AS (
  SELECT DISTINCT visitor_id, datestr
  FROM dws_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
),

logged AS (
  SELECT
    MIN(history.datestr) AS first_datestr,
    -- A day is whole once the logs reach its last hour.
    MAX(DATE_SUB(history.datestr, IF(history.hour_of_day = 23, 0, 1))) AS last_whole_day
  FROM dws_hour AS history
  -- Not as far as the stray days of a wrong clock.
  WHERE history.datestr <= CAST(DATE_ADD(DATE '${hivevar:last_day}', 14) AS STRING)
),

weeks AS (
  SELECT
    days.monday,
    DATE_FORMAT(first_days.monday, 'yyyy-MM-dd') AS first_week,
    DATEDIFF(days.monday, first_days.monday) DIV 7 AS weeks_later,
    COUNT(DISTINCT days.visitor_id) AS visitors
  FROM first_days
  INNER JOIN visitors ON first_days.visitor_id = visitors.visitor_id AND first_days.datestr = visitors.datestr
  INNER JOIN days ON first_days.visitor_id = days.visitor_id
  GROUP BY first_days.monday, days.monday
)

SELECT
  weeks.first_week, weeks.weeks_later, weeks.visitors,
  ROUND(weeks.visitors / MAX(weeks.visitors) OVER (PARTITION BY weeks.first_week), 4) AS retention_rate,
  (
    weeks.first_week < GREATEST(logged.first_datestr, '${hivevar:first_day}')
    OR DATEDIFF(logged.last_whole_day, weeks.monday) < 6
    OR DATEDIFF(DATE '${hivevar:last_day}', weeks.monday) < 6
  ) AS is_part_week
FROM weeks
CROSS JOIN logged
ORDER BY weeks.first_week, weeks.weeks_later;
