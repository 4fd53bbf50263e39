-- How many times visitors came within the range.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f visits_per_visitor.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH visitors AS (
  SELECT COUNT(*) AS visit_count
  FROM dws_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY visitor_id
),

banded AS (
  SELECT
    visit_count,
    CASE
      WHEN visit_count <= 5 THEN CAST(visit_count AS STRING)
      WHEN visit_count <= 10 THEN '6 to 10'
      WHEN visit_count <= 20 THEN '11 to 20'
      ELSE 'over 20'
    END AS visits
  FROM visitors
)

SELECT
  visits,
  COUNT(*) AS visitors,
  ROUND(COUNT(*) / SUM(COUNT(*)) OVER (), 4) AS share,
  MAX(visit_count) AS most_visits
FROM banded
GROUP BY visits
ORDER BY most_visits;
