-- The URLs that fail, with the three pages that most often link to each.
-- Keys: path, status
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f errors.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH links AS (
  SELECT COALESCE(path, '(none)') AS path, status, linked_from, SUM(requests) AS requests
  FROM dws_url
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot AND kind = 'error'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY path, status, linked_from
),

ranked AS (
  SELECT
    path, status, linked_from, requests,
    ROW_NUMBER() OVER (
      PARTITION BY path, status ORDER BY IF(linked_from IS NULL, 0, requests) DESC, linked_from
    ) AS place
  FROM links
)

SELECT
  path, status,
  SUM(requests) AS requests,
  COUNT(linked_from) AS linking_pages,
  CONCAT_WS(
    ' ',
    MAX(IF(place = 1, linked_from, NULL)), MAX(IF(place = 2, linked_from, NULL)), MAX(IF(place = 3, linked_from, NULL))
  ) AS linked_from
FROM ranked
GROUP BY path, status
ORDER BY requests DESC, path, status
LIMIT 50;
