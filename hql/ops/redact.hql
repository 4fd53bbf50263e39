-- Passes some days of a table through redact_urls.py, and hands the result to a query or an insert.
-- Parameters: table, days (quoted, with commas between them), sent (the script's input), received (its output, with
--   types), action (a SELECT or an INSERT from `redacted`), python, bundle_folder, bundle
-- The runner runs it on closed days, after an upgrade or a change of [privacy].
-- The linter cannot parse a statement that is mostly variables.
-- noqa: disable=all
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=20000;
SET hive.exec.max.dynamic.partitions.pernode=20000;
SET hive.stats.column.autogather=false;
ADD FILE ${hivevar:bundle_folder}/${hivevar:bundle};

WITH redacted AS (
  SELECT TRANSFORM (${hivevar:sent})
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
    USING '${hivevar:python} ${hivevar:bundle} redact_urls.py'
    AS (is_changed BOOLEAN, ${hivevar:received})
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
  FROM ${hivevar:table}
  WHERE datestr IN (${hivevar:days})
)

${hivevar:action};
