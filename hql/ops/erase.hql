-- Rewrites some days of a table without the rows that meet a condition.
-- Parameters: table, partition_keys, condition, first_day, last_day
-- `clickcomb forget` runs it, and deletes the partitions in which no row is left.
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=20000;
SET hive.exec.max.dynamic.partitions.pernode=20000;
SET hive.stats.column.autogather=false;  -- noqa: CP04

INSERT OVERWRITE TABLE ${hivevar:table} PARTITION (${hivevar:partition_keys})
SELECT *  -- noqa: AM04
FROM ${hivevar:table}
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  AND NOT COALESCE(${hivevar:condition}, FALSE);
