-- The page requests of each source, known robots aside, by the kind of network and, in a private one, the address.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- `clickcomb tune` runs it, and so does a load.
SELECT source, network, COUNT(*) AS pages
FROM dwd_request
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND kind = 'page' AND bot_reason IS NULL
GROUP BY source, network, IF(network = 'private', ip, NULL)
ORDER BY pages DESC, source, network
LIMIT 10000;
