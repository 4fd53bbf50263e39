-- The events, the visits that had them, and the sum of their values.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f events.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_event, COUNT(event) AS events, COUNT(DISTINCT visit_id) AS visits,
    ROUND(SUM(value), 4) AS event_value
  FROM (
    SELECT event, value, visit_id, event AS by_event
    FROM dw_event
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
  ) AS chosen
  GROUP BY by_event
),

figures AS (
  SELECT by_event, COALESCE(events, 0) AS events, visits, COALESCE(event_value, 0) AS event_value
  FROM part_1
)

SELECT by_event AS `event`, events, visits, event_value
FROM figures
ORDER BY events DESC NULLS LAST, `event` NULLS LAST
LIMIT 50;
