-- How many pages visits have.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f visit_depth.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH banded AS (
  SELECT
    pageviews,
    CASE
      WHEN pageviews <= 5 THEN CAST(pageviews AS STRING)
      WHEN pageviews <= 10 THEN '6 to 10'
      WHEN pageviews <= 20 THEN '11 to 20'
      ELSE 'over 20'
    END AS pages
  FROM dws_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
)

SELECT
  pages,
  COUNT(*) AS visits,
  ROUND(COUNT(*) / SUM(COUNT(*)) OVER (), 4) AS share,
  MAX(pageviews) AS most_pages
FROM banded
GROUP BY pages
ORDER BY most_pages;
