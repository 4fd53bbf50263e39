-- The requests of some visitors who pass for browsers. A visitor_id is a hash, so the first are a fair sample.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive), requests (how many), before_id (where to stop looking)
-- `clickcomb tune` runs it, and so does a load.
SELECT
  visitor_id, time_ms, kind, path, query, referrer, referrer_host, referrer_kind, host, network, ip, source,
  file_name, file_offset
FROM dwd_request
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND visitor_id < '${hivevar:before_id}' AND bot_reason IS NULL
ORDER BY visitor_id, time_ms, file_name, file_offset, source
LIMIT ${hivevar:requests};  -- noqa: PRS
