-- The commonest ways in which visits of several pages begin. Reloads count as one page.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive), length (the most pages in a sequence)
-- beeline -u "$URL" -f sequences.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07 \
--   --hivevar length=4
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
    COALESCE(unfiltered.page, unfiltered.path) AS path,
    LAG(COALESCE(unfiltered.page, unfiltered.path)) OVER (
      PARTITION BY unfiltered.visit_id ORDER BY unfiltered.step
    ) AS previous
  FROM dw_pageview AS unfiltered
  INNER JOIN visits ON unfiltered.visit_id = visits.visit_id
  WHERE unfiltered.datestr BETWEEN '${hivevar:first_day}' AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
),

moves AS (
  SELECT visit_id, path, ROW_NUMBER() OVER (PARTITION BY visit_id ORDER BY step) AS place
  FROM views
  WHERE previous IS NULL OR path != previous
),

-- The number before each page sorts it, and is then taken off.
openings AS (
  SELECT
    COUNT(*) AS pages,
    CONCAT_WS('\t', SORT_ARRAY(COLLECT_LIST(CONCAT(100 + place, path)))) AS numbered
  FROM moves
  WHERE place <= ${hivevar:length}
  GROUP BY visit_id
)

SELECT
  REGEXP_REPLACE(SUBSTR(numbered, 4), '\t...', ' > ') AS sequence,
  COUNT(*) AS visits,
  ROUND(COUNT(*) / SUM(COUNT(*)) OVER (), 4) AS share
FROM openings
WHERE pages > 1
GROUP BY numbered
ORDER BY visits DESC, sequence
LIMIT 20;
