-- How many of each channel's visits reach each goal.
-- Empty: No visit reached a goal. Goals are named under [goals] or [events] in the settings.
-- Picks rows: goal
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f goals.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH outcomes AS (
  SELECT channel, goals, COUNT(*) AS visits, SUM(COUNT(*)) OVER (PARTITION BY channel) AS channel_visits
  FROM dw_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY channel, goals
)

SELECT
  goal, channel,
  SUM(visits) AS conversions,
  channel_visits AS visits,
  ROUND(SUM(visits) / channel_visits, 4) AS conversion_rate
FROM outcomes
  LATERAL VIEW EXPLODE(SPLIT(goals, ',')) reached AS goal
GROUP BY goal, channel, channel_visits
ORDER BY goal, conversions DESC, channel;
