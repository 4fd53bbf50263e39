-- How visits move over their first four pages. Reloads count as one page.
-- A page with few visits is merged into its section, and a section with few into (other). Few is a thirtieth of the
-- visits that get so far, or a hundredth of all.
-- Keys: place, page, next_page
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f flow.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH visits AS (
  SELECT visit_id
  FROM dw_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
),

views AS (
  SELECT
    unfiltered.visit_id, unfiltered.step, unfiltered.section,
    COALESCE(unfiltered.page, unfiltered.path) AS path,
    LAG(COALESCE(unfiltered.page, unfiltered.path)) OVER (
      PARTITION BY unfiltered.visit_id ORDER BY unfiltered.step
    ) AS previous
  FROM dw_pageview AS unfiltered
  INNER JOIN visits ON unfiltered.visit_id = visits.visit_id
  WHERE unfiltered.datestr BETWEEN '${hivevar:first_day}' AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
),

moves AS (
  SELECT visit_id, path, section, ROW_NUMBER() OVER (PARTITION BY visit_id ORDER BY step) AS place
  FROM views
  WHERE previous IS NULL OR path != previous
),

counted AS (
  SELECT
    visit_id, place, path, section,
    COUNT(*) OVER (PARTITION BY place, path) AS path_visits,
    GREATEST(COUNT(*) OVER (PARTITION BY place) DIV 30, SUM(IF(place = 1, 1, 0)) OVER () DIV 100) AS few
  FROM moves
  WHERE place <= 4
),

by_page AS (
  SELECT visit_id, place, few, IF(path_visits > few, path, CONCAT('(in ', COALESCE(section, 'none'), ')')) AS page
  FROM counted
),

by_section AS (
  SELECT visit_id, place, IF(COUNT(*) OVER (PARTITION BY place, page) > few, page, '(other)') AS page
  FROM by_page
),

links AS (
  SELECT place, page, COALESCE(LEAD(page) OVER (PARTITION BY visit_id ORDER BY place), '(exit)') AS next_page
  FROM by_section
)

SELECT place, page, next_page, COUNT(*) AS visits
FROM links
WHERE place < 4
GROUP BY place, page, next_page
ORDER BY place, visits DESC, page, next_page;
