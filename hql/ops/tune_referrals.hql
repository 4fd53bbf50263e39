-- The commonest sources of people's visits, each beside the number of all their visits.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- `clickcomb tune` runs it, and so does a load.
SELECT referrer_host, COUNT(*) AS visits, SUM(COUNT(*)) OVER () AS all_visits
FROM dw_visit
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY referrer_host
ORDER BY visits DESC, referrer_host
LIMIT 100;
