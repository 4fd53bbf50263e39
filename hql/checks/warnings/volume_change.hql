-- Days with over three times, or under a third of, the mean requests of the seven days with data before them.
-- Small numbers, under 100 on both sides, are chance; and today is not over yet.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f volume_change.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH days AS (
  SELECT request_datestr AS datestr, SUM(line_count) AS requests
  FROM dwd_ledger
  WHERE request_datestr IS NOT NULL
  GROUP BY request_datestr
),

compared AS (
  SELECT
    datestr, requests,
    -- Hive refuses to compare a BIGINT with a DOUBLE.
    CAST(ROUND(AVG(requests) OVER (ORDER BY datestr ROWS BETWEEN 7 PRECEDING AND 1 PRECEDING)) AS BIGINT) AS usual,
    ROW_NUMBER() OVER (ORDER BY datestr) - 1 AS days_before
  FROM days
)

SELECT datestr, requests, usual AS usual_requests
FROM compared
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND days_before >= 2 AND (requests >= 100 OR usual >= 100)
  AND (requests > usual * 3 OR (requests * 3 < usual AND datestr < CURRENT_DATE))
ORDER BY datestr;
