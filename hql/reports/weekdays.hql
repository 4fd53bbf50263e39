-- Visits begun and pages viewed in each hour of the week. Weekday 1 is Monday.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f weekdays.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT by_weekday, by_hour_of_day, SUM(visits) AS visits, SUM(requests) AS pageviews
  FROM (
    SELECT
      requests, visits, (PMOD(DATEDIFF(datestr, '1970-01-05'), 7) + 1) AS by_weekday,
      hour_of_day AS by_hour_of_day
    FROM dws_hour
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
      AND (kind = 'page')
  ) AS chosen
  GROUP BY by_weekday, by_hour_of_day
),

figures AS (
  SELECT by_weekday, by_hour_of_day, COALESCE(visits, 0) AS visits, COALESCE(pageviews, 0) AS pageviews
  FROM part_1
)

SELECT by_weekday AS `weekday`, by_hour_of_day AS `hour_of_day`, visits, pageviews
FROM figures
ORDER BY `weekday`, `hour_of_day`, visits DESC NULLS LAST;
