-- The spans of time outside which checks/raw_files_disjoint.hql can find nothing.
-- That check sorts every line three times, which on Hive costs as much as all the stages. This only counts the repeats
-- in each block of a file. A run of 20 fills a block or has 10 in one, and its other blocks are beside such a one.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- deploy.sh fills in the rest: first_open_day
-- Without column statistics Hive takes the list of blocks for large, and would shuffle every request to join it.
SET hive.auto.convert.join.noconditionaltask.size=1000000000;

WITH requests AS (
  SELECT time_ms, ip, path, query, status, bytes_sent, raw_datestr, source, file_name, file_offset DIV 8192 AS block
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
    AND datestr >= CAST(DATE '${hivevar:first_open_day}' AS STRING)
),

blocks AS (
  SELECT
    raw_datestr, source, file_name, block, COUNT(*) AS requests, MIN(time_ms) AS first_ms, MAX(time_ms) AS last_ms,
    ROW_NUMBER() OVER (ORDER BY file_name, source, raw_datestr, block) AS block_id
  FROM requests
  GROUP BY block, file_name, source, raw_datestr
),

-- Hive shuffles a number far sooner than the name of a file.
numbered AS (
  SELECT requests.*, blocks.block_id
  FROM requests
  LEFT JOIN blocks
    ON
      requests.block = blocks.block AND requests.file_name = blocks.file_name
      AND requests.source = blocks.source AND requests.raw_datestr = blocks.raw_datestr
),

singles AS (
  SELECT MIN(block_id) AS block_id
  FROM numbered
  GROUP BY time_ms, bytes_sent, ip, path, query, status
  HAVING COUNT(*) = 1
),

-- Hive 4.0.1 can fail on an expression within a window, so these are plain sums.
counted AS (
  SELECT
    block_id, SUM(singles) AS singles, SUM(repeats) AS repeats, MIN(first_ms) AS first_ms, MAX(last_ms) AS last_ms
  FROM (
    SELECT block_id, 0 AS singles, requests AS repeats, first_ms, last_ms FROM blocks
    UNION ALL
    SELECT block_id, 1 AS singles, -1 AS repeats, NULL AS first_ms, NULL AS last_ms FROM singles
  ) AS parts
  GROUP BY block_id
),

neighbours AS (
  SELECT first_ms, last_ms, MIN(singles) OVER three AS singles, MAX(repeats) OVER three AS repeats
  FROM counted
  WINDOW three AS (ORDER BY block_id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)
)

SELECT MIN(first_ms) AS first_ms, MAX(last_ms) AS last_ms
FROM neighbours
WHERE singles = 0 OR repeats >= 10
GROUP BY first_ms DIV 60000;

RESET hive.auto.convert.join.noconditionaltask.size;  -- noqa: PRS
