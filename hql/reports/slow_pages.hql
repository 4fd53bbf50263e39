-- The pages that the server is slowest to send.
-- Empty: No pageview has a response time. The log format needs one, such as Apache's %D or nginx's $request_time.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f slow_pages.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  page,
  ROUND(PERCENTILE(response_ms, 0.95), 2) AS p95_response_ms,
  ROUND(PERCENTILE(response_ms, 0.5), 1) AS median_response_ms,
  COUNT(*) AS timed_views
FROM dw_pageview
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND response_ms IS NOT NULL
GROUP BY page
ORDER BY p95_response_ms DESC, page
LIMIT 50;
