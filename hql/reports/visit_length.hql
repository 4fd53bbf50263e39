-- How long visits last, from the first page to the last.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f visit_length.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH banded AS (
  SELECT
    duration_seconds,
    CASE
      WHEN duration_seconds <= 0 THEN '0 s'
      WHEN duration_seconds <= 10 THEN '1 to 10 s'
      WHEN duration_seconds <= 30 THEN '11 to 30 s'
      WHEN duration_seconds <= 60 THEN '31 to 60 s'
      WHEN duration_seconds <= 180 THEN '1 to 3 min'
      WHEN duration_seconds <= 600 THEN '3 to 10 min'
      WHEN duration_seconds <= 1800 THEN '10 to 30 min'
      ELSE 'over 30 min'
    END AS duration
  FROM dws_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
)

SELECT
  duration,
  COUNT(*) AS visits,
  ROUND(COUNT(*) / SUM(COUNT(*)) OVER (), 4) AS share,
  MAX(duration_seconds) AS longest_seconds
FROM banded
GROUP BY duration
ORDER BY longest_seconds;
