-- A person's visits on closed days.
-- Parameters: first_open_day, condition (on the personal columns)
-- `clickcomb forget` runs it.
SELECT visit_id
FROM dw_visit
WHERE datestr < '${hivevar:first_open_day}' AND (${hivevar:condition});
