-- Raw lines that have become more than one request.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f unique_requests.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT raw_datestr, source, file_name, file_offset, COUNT(*) AS copies
FROM dwd_request
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY raw_datestr, source, file_name, file_offset
HAVING COUNT(*) > 1
ORDER BY raw_datestr, source, file_name, file_offset
LIMIT 1000;
