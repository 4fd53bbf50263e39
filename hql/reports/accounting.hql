-- From raw lines down to the pageviews of people, with each exclusion counted.
-- A reject has no time of its own, so it counts on the last day of its file. Lines of closed days are left out of the
-- sums: the summaries hold them already, unless they came late.
-- Keys: step, item, detail
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f accounting.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH ledger AS (
  SELECT
    reason, line_count,
    COALESCE(MAX(request_datestr) OVER (PARTITION BY datestr, source, file_name), datestr) AS last_datestr
  FROM dwd_ledger
),

-- A line is counted in each subtotal that it reaches, and at the step where it drops out. The steps are named below.
fates AS (
  SELECT IF(reason = 'closed_day', '8', '1 2') AS steps, reason AS detail, line_count
  FROM ledger
  WHERE
    last_datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND reason IS NOT NULL
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  UNION ALL
  SELECT
    CASE WHEN kind != 'page' THEN '1 3 4' WHEN is_bot THEN '1 3 5 6' ELSE '1 3 5 7' END AS steps,
    IF(kind = 'page', bot_reason, kind) AS detail,
    requests AS line_count
  FROM dws_hour
  WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
),

counted AS (
  SELECT CAST(digit AS INT) AS step, IF(digit IN ('2', '4', '6', '8'), detail, '') AS detail, line_count
  FROM fates
    LATERAL VIEW EXPLODE(SPLIT(steps, ' ')) digits AS digit
)

SELECT
  step,
  CASE step
    WHEN 1 THEN 'raw lines'
    WHEN 2 THEN 'less rejects'
    WHEN 3 THEN 'requests'
    WHEN 4 THEN 'less non-pages'
    WHEN 5 THEN 'pageviews'
    WHEN 6 THEN 'less robots'
    WHEN 7 THEN 'human pageviews'
    ELSE 'in closed days'
  END AS item,
  detail,
  SUM(line_count) AS line_count
FROM counted
GROUP BY step, detail
ORDER BY step, line_count DESC, detail;
