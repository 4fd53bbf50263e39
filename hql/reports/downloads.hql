-- The documents, archives and media that were fetched. A fetch in parts is several requests, none of them whole.
-- Generated from hql/presets.toml by docs/make_reports.py.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f downloads.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH part_1 AS (
  SELECT
    by_path, SUM(requests) AS requests, SUM(IF(status = 200, requests, 0)) AS whole_requests,
    SUM(bytes_sent) AS bytes_sent
  FROM (
    SELECT bytes_sent, requests, status, path AS by_path
    FROM dws_url
    WHERE
      datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
      AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
      AND (is_bot = FALSE)
      AND (kind = 'download')
  ) AS chosen
  GROUP BY by_path
),

figures AS (
  SELECT by_path, COALESCE(requests, 0) AS requests, whole_requests, COALESCE(bytes_sent, 0) AS bytes_sent
  FROM part_1
)

SELECT by_path AS `path`, requests, whole_requests, bytes_sent
FROM figures
ORDER BY requests DESC NULLS LAST, `path` NULLS LAST
LIMIT 50;
