-- The documents, archives and media that were fetched. A fetch in parts is several requests, none of them whole.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f downloads.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  path,
  SUM(requests) AS requests,
  SUM(IF(status = 200, requests, 0)) AS whole_requests,
  SUM(bytes_sent) AS bytes_sent
FROM dws_url
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot AND kind = 'download'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY path
ORDER BY requests DESC, path
LIMIT 50;
