-- Runs of requests of open days that are logged again, in another raw file or in the same one.
-- Clients do repeat requests, and two servers log the same health checks. So a run has to be long and varied, or else
-- be all that its file has. In 15 real logs, no run of three visitors has over 24 different requests.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f raw_files_disjoint.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: first_open_day
-- A load narrows this to the spans of ops/dense_repeats.hql.
SET hivevar:doubted_times=TRUE;  -- noqa: PRS

WITH requests AS (
  SELECT
    time_ms, ip, visitor_id, path, status, bytes_sent, bot_class, file_offset, source, raw_datestr, file_name,
    COALESCE(query, '') AS query
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
    AND datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
    AND ${hivevar:doubted_times}
),

compared AS (
  SELECT
    raw_file, file_offset, time_ms, ip, visitor_id, path, query, bot_class,
    ROW_NUMBER() OVER (PARTITION BY raw_file ORDER BY file_offset) AS line_number,
    COUNT(*) OVER (PARTITION BY raw_file) AS in_file,
    COUNT(*) OVER same_request AS copies,
    MIN(raw_file) OVER same_request AS first_file,
    MAX(raw_file) OVER same_request AS last_file
  FROM (
    SELECT *, CONCAT('datestr=', raw_datestr, '/source=', source, '/', file_name) AS raw_file FROM requests
  ) AS named
  WINDOW same_request AS (PARTITION BY time_ms, ip, path, query, status, bytes_sent)
),

repeated AS (
  SELECT
    raw_file, file_offset, time_ms, ip, visitor_id, path, query, in_file,
    IF(raw_file = first_file, last_file, first_file) AS other_file,
    line_number - ROW_NUMBER() OVER (PARTITION BY raw_file ORDER BY file_offset) AS run_number,
    COALESCE(
      bot_class = 'monitor'
      OR LOWER(path) RLIKE '/[_.-]*(health[a-z-]*|ready|readyz|readiness|livez?|liveness|alive|ping|[a-z_-]*status|metrics|up|heartbeat)([.][a-z]+)?/?$',  -- noqa: LT05
      FALSE
    ) AS is_health_check
  FROM compared
  WHERE copies BETWEEN 2 AND 16 OR first_file != last_file
),

-- Hive 3 cannot count distinct values in HAVING.
runs AS (
  SELECT
    raw_file, MIN(file_offset) AS first_offset, COUNT(*) AS requests, MAX(in_file) AS in_file,
    COALESCE(MIN(IF(other_file = raw_file, NULL, other_file)), raw_file) AS also_in,
    SUM(IF(other_file = raw_file, 0, 1)) AS elsewhere,
    COUNT(DISTINCT CONCAT_WS(' ', CAST(time_ms AS STRING), ip, path, query)) AS by_address,
    COUNT(DISTINCT CONCAT_WS(' ', CAST(time_ms AS STRING), visitor_id, path, query)) AS by_visitor,
    COUNT(DISTINCT path) AS paths, COUNT(DISTINCT visitor_id) AS visitors, COUNT(DISTINCT time_ms) AS times
  FROM repeated
  WHERE NOT is_health_check
  GROUP BY raw_file, run_number
)

SELECT raw_file, first_offset, requests, also_in
FROM runs
WHERE
  (elsewhere >= 20 AND (paths >= 5 OR visitors >= 10))
  -- Behind a proxy all visitors share an address. So do a few browsers that load one page at the same moment.
  OR ((by_address >= 30 OR (by_visitor >= 30 AND times >= 4)) AND paths >= 2 AND visitors >= 3)
  OR (requests = in_file AND elsewhere > 0 AND times >= 5 AND paths + visitors >= 4)
  OR (requests = in_file AND elsewhere = 0 AND times >= 3 AND paths > 1 AND visitors > 1)
ORDER BY raw_file, first_offset
LIMIT 1000;
