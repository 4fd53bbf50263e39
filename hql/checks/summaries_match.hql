-- Days on which a summary does not add up to the rows that it was made from.
-- Of closed days only the visits are left to compare, from the first that `purge --visits` has spared.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f summaries_match.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: first_open_day
WITH counted AS (
  SELECT datestr, 'dws_visit' AS summary, 1 AS in_detail, 0 AS in_summary FROM dw_visit
  UNION ALL
  SELECT datestr, 'dws_visit' AS summary, 0 AS in_detail, 1 AS in_summary FROM dws_visit
  UNION ALL
  SELECT datestr, 'dws_page' AS summary, 1 AS in_detail, 0 AS in_summary FROM dw_pageview
  UNION ALL
  SELECT datestr, 'dws_page' AS summary, 0 AS in_detail, pageviews AS in_summary FROM dws_page
  UNION ALL
  SELECT datestr, 'dws_hour' AS summary, 1 AS in_detail, 0 AS in_summary FROM dwd_request
  UNION ALL
  SELECT datestr, 'dws_hour' AS summary, 0 AS in_detail, requests AS in_summary FROM dws_hour
  UNION ALL
  SELECT datestr, 'dws_url' AS summary, 1 AS in_detail, 0 AS in_summary
  FROM dwd_request
  WHERE kind IN ('download', 'feed', 'error')
  UNION ALL
  SELECT datestr, 'dws_url' AS summary, 1 AS in_detail, 0 AS in_summary
  FROM dwd_revision
  WHERE kind = 'download' AND logged_kind = 'page'
  UNION ALL
  SELECT datestr, 'dws_url' AS summary, 0 AS in_detail, requests AS in_summary FROM dws_url
),

totals AS (
  SELECT datestr, summary, SUM(in_detail) AS in_detail, SUM(in_summary) AS in_summary
  FROM counted
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY datestr, summary
),

running AS (
  SELECT *, SUM(in_detail) OVER (PARTITION BY summary ORDER BY datestr) AS detail_so_far
  FROM totals
)

SELECT datestr, summary, in_detail, in_summary
FROM running
WHERE
  in_detail != in_summary
  AND (datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING) OR (summary = 'dws_visit' AND detail_so_far > 0))
ORDER BY datestr, summary;
