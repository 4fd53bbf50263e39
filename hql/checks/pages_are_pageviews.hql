-- Open days whose page requests are not as many as their pageviews, apart from those set aside or opened.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f pages_are_pageviews.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: first_open_day
WITH pages AS (
  SELECT datestr, 1 AS requested, 0 AS viewed
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND kind = 'page'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  UNION ALL
  SELECT datestr, -1 AS requested, 0 AS viewed
  FROM dwd_revision
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND logged_kind = 'page' AND (kind != 'page' OR url IS NOT NULL)
  UNION ALL
  SELECT datestr, 0 AS requested, 1 AS viewed
  FROM dw_pageview
  WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND opened_line IS NULL
)

SELECT datestr, SUM(requested) AS page_requests, SUM(viewed) AS pageviews
FROM pages
WHERE datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
GROUP BY datestr
HAVING SUM(requested) != SUM(viewed)
ORDER BY datestr;
