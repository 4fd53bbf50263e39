-- Each task of the stages that follow writes its own files, and so keeps one open for each day that it meets.
-- By default Hive gathers the rows of a partition in one reducer. That makes one file a day, and lets a log span any
-- number of days, but it is one more shuffle and one core for the whole day.
-- The runner and daily.sh run it before stages that are known to write up to 12 days, and before all once a raw day
-- has over 1 GiB.
-- Hive 3 refuses the setting, and behaves so anyway.
SET hive.optimize.sort.dynamic.partition.threshold=-1;
