-- The pages that come before and after a page. Reloads count as one page.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive), condition (on page or path), most (rows in each direction)
-- beeline -u "$URL" -f neighbours.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07 \
--   --hivevar condition="path = '/cart'" --hivevar most=10
WITH visits AS (
  SELECT visit_id
  FROM dw_visit
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
),

pages AS (
  SELECT
    visit_id,
    ${hivevar:condition} AS does_fit,
    COALESCE(page, path) AS own,
    LAG(COALESCE(page, path)) OVER (PARTITION BY visit_id ORDER BY step) AS previous,
    LEAD(COALESCE(page, path)) OVER (PARTITION BY visit_id ORDER BY step) AS subsequent
  FROM dw_pageview AS unfiltered  -- noqa: AL05
  WHERE datestr BETWEEN '${hivevar:first_day}' AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
),

views AS (
  SELECT pages.own, pages.previous, pages.subsequent
  FROM pages
  INNER JOIN visits ON pages.visit_id = visits.visit_id
  WHERE pages.does_fit
),

moves AS (
  SELECT 'before' AS direction, own, COALESCE(previous, '(entry)') AS page FROM views
  UNION ALL
  SELECT 'after' AS direction, own, COALESCE(subsequent, '(exit)') AS page FROM views
),

ranked AS (
  SELECT
    direction, page,
    COUNT(*) AS clicks,
    SUM(COUNT(*)) OVER (PARTITION BY direction) AS all_clicks,
    ROW_NUMBER() OVER (PARTITION BY direction ORDER BY COUNT(*) DESC, page) AS place
  FROM moves
  WHERE page != own
  GROUP BY direction, page
)

SELECT direction, page, clicks, ROUND(clicks / all_clicks, 4) AS share
FROM ranked
WHERE place <= ${hivevar:most}
ORDER BY direction DESC, clicks DESC, page;
