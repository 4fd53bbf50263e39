-- What became of the lines of these raw days, and so which days they touch.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f ledger.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT datestr, source, file_name, request_datestr, kind, reason, line_count
FROM dwd_ledger
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}';  -- fails if a day is not set
