-- The values that a column has on closed days.
-- Parameters: table, column, first_open_day
-- `clickcomb forget` runs it.
SELECT DISTINCT ${hivevar:column} AS found
FROM ${hivevar:table}
WHERE datestr < '${hivevar:first_open_day}';
