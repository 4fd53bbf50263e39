-- Conversions by channel, credited to the visit itself, to the visitor's first visit, and to the last non-direct one.
-- Every earlier visit that is held counts as a touch, whatever the range.
-- Empty: No visit reached a goal. Goals are named under [goals] or [events] in the settings.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f attribution.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH touches AS (
  SELECT
    history.visit_id,
    FIRST_VALUE(history.channel) OVER (
      PARTITION BY history.visitor_id ORDER BY history.start_ms, history.visit_id
    ) AS first_channel,
    -- The time before the channel makes MAX pick the latest.
    MAX(
      IF(history.channel = 'Direct', NULL, CONCAT(LPAD(CAST(history.start_ms AS STRING), 15, '0'), history.channel))
    ) OVER (PARTITION BY history.visitor_id ORDER BY history.start_ms, history.visit_id) AS last_touch
  FROM dw_visit AS history
  WHERE history.datestr <= '${hivevar:last_day}'
),

converted AS (
  SELECT visit_id, channel
  FROM dw_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot AND goals IS NOT NULL
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
),

credits AS (
  SELECT
    ARRAY(converted.channel, touches.first_channel, COALESCE(SUBSTR(touches.last_touch, 16), 'Direct')) AS channels
  FROM converted
  INNER JOIN touches ON converted.visit_id = touches.visit_id
)

SELECT
  channel,
  SUM(IF(model = 0, 1, 0)) AS conversions,
  SUM(IF(model = 1, 1, 0)) AS first_touch_conversions,
  SUM(IF(model = 2, 1, 0)) AS last_non_direct_conversions
FROM credits
  LATERAL VIEW POSEXPLODE(channels) credited AS model, channel
GROUP BY channel
ORDER BY last_non_direct_conversions DESC, channel;
