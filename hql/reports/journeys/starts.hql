-- The first four pages of visits, as a row for each way that was taken. Reloads count as one page.
-- Keys: first_page, second_page, third_page, fourth_page
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f starts.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH visits AS (
  SELECT visit_id
  FROM dw_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
),

views AS (
  SELECT
    unfiltered.visit_id, unfiltered.step,
    COALESCE(unfiltered.page, unfiltered.path) AS page,
    LAG(COALESCE(unfiltered.page, unfiltered.path)) OVER (
      PARTITION BY unfiltered.visit_id ORDER BY unfiltered.step
    ) AS page_before
  FROM dw_pageview AS unfiltered
  INNER JOIN visits ON unfiltered.visit_id = visits.visit_id
  WHERE unfiltered.datestr BETWEEN '${hivevar:first_day}' AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
),

moves AS (
  SELECT visit_id, page, ROW_NUMBER() OVER (PARTITION BY visit_id ORDER BY step) AS place
  FROM views
  WHERE page_before IS NULL OR page != page_before
),

starts AS (
  SELECT
    MAX(IF(place = 1, page, NULL)) AS first_page,
    MAX(IF(place = 2, page, NULL)) AS second_page,
    MAX(IF(place = 3, page, NULL)) AS third_page,
    MAX(IF(place = 4, page, NULL)) AS fourth_page
  FROM moves
  WHERE place <= 4
  GROUP BY visit_id
)

SELECT first_page, second_page, third_page, fourth_page, COUNT(*) AS visits
FROM starts
GROUP BY first_page, second_page, third_page, fourth_page
ORDER BY visits DESC, first_page, second_page, third_page, fourth_page;
