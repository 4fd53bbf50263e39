-- Visits whose steps are not 1, 2, 3 and so on, with one exit. On the first open day, the early steps may be purged.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f steps_without_holes.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: first_open_day
WITH visits AS (
  SELECT
    visit_id,
    MIN(datestr) AS datestr, MIN(step) AS first_step, MAX(step) AS last_step,
    COUNT(*) AS pageviews, COUNT(DISTINCT step) AS steps, COUNT(IF(is_exit, 1, NULL)) AS exits
  FROM dw_pageview
  WHERE
    datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 1) AS STRING)
    AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
  GROUP BY visit_id
)

SELECT datestr, visit_id, first_step, last_step, pageviews, exits
FROM visits
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND (
    pageviews != steps OR last_step - first_step + 1 != steps OR exits != 1
    OR (first_step != 1 AND datestr != CAST(DATE '${hivevar:first_open_day}' AS STRING))
  )
ORDER BY datestr, visit_id
LIMIT 1000;
