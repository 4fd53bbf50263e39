-- Whole hours in which a busy source logged nothing. Busy is 20 requests or more in the hours on both sides.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f silent_hours.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH hours AS (
  SELECT
    source, time_ms DIV 3600000 AS epoch_hour,
    COUNT(*) AS requests, MIN(time_local) AS first_local, MAX(time_local) AS last_local
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY source, time_ms DIV 3600000
),

paired AS (
  SELECT
    source, requests, first_local AS silent_until,
    LAG(requests) OVER (PARTITION BY source ORDER BY epoch_hour) AS requests_before,
    LAG(last_local) OVER (PARTITION BY source ORDER BY epoch_hour) AS silent_from,
    epoch_hour - LAG(epoch_hour) OVER (PARTITION BY source ORDER BY epoch_hour) - 1 AS silent_hours
  FROM hours
)

SELECT source, silent_from, silent_until, silent_hours
FROM paired
WHERE silent_hours > 0 AND requests >= 20 AND requests_before >= 20
ORDER BY silent_from, source;
