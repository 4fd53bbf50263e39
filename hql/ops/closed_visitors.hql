-- The visitors that a person appears as in closed days, which are never rebuilt and so must be rewritten.
-- Some closed rows have only a visitor_id. An open day shows whose that is, unless a closed visit says otherwise.
-- Parameters: first_open_day, condition (on the personal columns)
-- `clickcomb forget` runs it.
WITH sightings AS (
  SELECT visitor_id, TRUE AS is_closed, COALESCE(${hivevar:condition}, FALSE) AS is_theirs
  FROM dw_visit
  WHERE datestr < '${hivevar:first_open_day}'
  UNION ALL
  SELECT visitor_id, datestr < '${hivevar:first_open_day}' AS is_closed, TRUE AS is_theirs
  FROM dwd_request
  WHERE (${hivevar:condition})
)

SELECT visitor_id
FROM sightings
GROUP BY visitor_id
HAVING SUM(IF(is_closed AND is_theirs, 1, 0)) > 0 OR SUM(IF(is_theirs, 0, 1)) = 0;
