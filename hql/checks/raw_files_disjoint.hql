-- Long runs of requests that another raw file has too, as when a part was cut from a held file and loaded.
-- Two servers can log the same health checks, so a run has to be varied as well.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f raw_files_disjoint.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH requests AS (
  SELECT
    time_ms, visitor_id, path, query, status, bytes_sent, file_offset,
    CONCAT('datestr=', raw_datestr, '/source=', source, '/', file_name) AS raw_file
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
),

compared AS (
  SELECT
    raw_file, file_offset, visitor_id, path,
    ROW_NUMBER() OVER (PARTITION BY raw_file ORDER BY file_offset) AS line_number,
    MIN(raw_file) OVER (PARTITION BY time_ms, visitor_id, path, query, status, bytes_sent) AS first_file,
    MAX(raw_file) OVER (PARTITION BY time_ms, visitor_id, path, query, status, bytes_sent) AS last_file
  FROM requests
),

repeated AS (
  SELECT
    raw_file, file_offset, visitor_id, path,
    IF(raw_file = first_file, last_file, first_file) AS other_file,
    line_number - ROW_NUMBER() OVER (PARTITION BY raw_file ORDER BY file_offset) AS run_number
  FROM compared
  WHERE first_file != last_file
),

-- Hive 3 cannot count distinct values in HAVING.
runs AS (
  SELECT
    raw_file, MIN(file_offset) AS first_offset, COUNT(*) AS requests, MIN(other_file) AS also_in,
    COUNT(DISTINCT path) AS paths, COUNT(DISTINCT visitor_id) AS visitors
  FROM repeated
  GROUP BY raw_file, run_number
)

SELECT raw_file, first_offset, requests, also_in
FROM runs
WHERE requests >= 20 AND (paths >= 5 OR visitors >= 10)
ORDER BY raw_file, first_offset
LIMIT 1000;
