-- Visits that differ from their rows in dw_pageview, in count or in is_bot; and either without the other.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f visits_match_pageviews.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: first_open_day
WITH viewed AS (
  SELECT
    visit_id,
    MIN(datestr) AS datestr, MIN(step) AS first_step, COUNT(*) AS pageviews, COUNT(IF(is_bot, 1, NULL)) AS by_robots
  FROM dw_pageview
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY visit_id
),

begun AS (
  SELECT visit_id, datestr, pageviews, by_robots
  FROM viewed
  WHERE first_step = 1 AND datestr <= '${hivevar:last_day}'
),

visits AS (
  SELECT visit_id, datestr, pageviews, is_bot
  FROM dw_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
)

SELECT
  COALESCE(visits.datestr, begun.datestr) AS datestr,
  COALESCE(visits.visit_id, begun.visit_id) AS visit_id,
  COALESCE(visits.pageviews, 0) AS in_dw_visit,
  COALESCE(begun.pageviews, 0) AS in_dw_pageview
FROM visits
FULL OUTER JOIN begun ON visits.visit_id = begun.visit_id AND visits.datestr = begun.datestr
WHERE
  COALESCE(visits.pageviews, 0) != COALESCE(begun.pageviews, 0)
  OR begun.by_robots != IF(visits.is_bot, begun.pageviews, 0)
ORDER BY datestr, visit_id
LIMIT 1000;
