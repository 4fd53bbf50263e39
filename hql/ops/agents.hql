-- Each agent and host in the requests and visits before a day, and its visitor if it has only one.
-- Parameters: before_day (yyyy-MM-dd)
-- `clickcomb purge` and `forget` run it.
SELECT user_agent, host, IF(MIN(visitor_id) = MAX(visitor_id), MIN(visitor_id), NULL) AS visitor_id
FROM (
  SELECT user_agent, host, visitor_id
  FROM dwd_request
  WHERE datestr < '${hivevar:before_day}'
  UNION ALL
  SELECT user_agent, host, visitor_id
  FROM dw_visit
  WHERE datestr < '${hivevar:before_day}'
) AS seen
GROUP BY user_agent, host;
