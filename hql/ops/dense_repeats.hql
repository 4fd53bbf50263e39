-- The spans of time outside which checks/raw_files_disjoint.hql can find nothing.
-- That check sorts every line three times, which on Hive costs as much as all the stages. This sorts only the repeats.
-- It looks for 20 that fill a quarter of their stretch of a file, and for files that have nothing else.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- deploy.sh fills in the rest: first_open_day
-- Without column statistics Hive takes the list of files for large, and would shuffle every request to join it.
SET hive.auto.convert.join.noconditionaltask.size=1000000000;

WITH requests AS (
  SELECT time_ms, ip, path, query, status, bytes_sent, file_offset, raw_datestr, source, file_name
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
    AND datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
),

files AS (
  SELECT
    raw_datestr, source, file_name,
    ROW_NUMBER() OVER (ORDER BY raw_datestr, source, file_name) * 10000000000 AS first_line,
    COUNT(*) AS in_file,
    (MAX(file_offset) - MIN(file_offset)) DIV COUNT(*) + 1 AS line_bytes
  FROM requests
  GROUP BY raw_datestr, source, file_name
),

-- A line's number is guessed from its offset. Hive shuffles that far sooner than the name of its file.
numbered AS (
  SELECT requests.*, files.in_file, files.first_line + requests.file_offset DIV files.line_bytes AS line
  FROM requests
  LEFT JOIN files
    ON
      requests.raw_datestr = files.raw_datestr AND requests.source = files.source
      AND requests.file_name = files.file_name
),

repeats AS (
  SELECT time_ms, COUNT(*) AS copies, MIN(in_file) AS in_file, ARRAY(MIN(line), MAX(line)) AS ends
  FROM numbered
  GROUP BY time_ms, bytes_sent, ip, path, query, status
  HAVING COUNT(*) > 1
),

stretches AS (
  SELECT
    MIN(time_ms) OVER twenty AS first_ms,
    MAX(time_ms) OVER twenty AS last_ms,
    COUNT(*) OVER twenty = 20 AND MAX(line) OVER twenty - line <= 4 * SUM(copies) OVER twenty AS is_dense,
    SUM(copies) OVER (PARTITION BY side, line DIV 10000000000) >= in_file AS fills_file
  FROM repeats
    LATERAL VIEW POSEXPLODE(ends) sides AS side, line
  WINDOW twenty AS (PARTITION BY side, line DIV 10000000000 ORDER BY line ROWS BETWEEN CURRENT ROW AND 19 FOLLOWING)
)

SELECT MIN(first_ms) AS first_ms, MAX(last_ms) AS last_ms
FROM stretches
WHERE is_dense OR fills_file
GROUP BY first_ms DIV 60000;

RESET hive.auto.convert.join.noconditionaltask.size;  -- noqa: PRS
