-- The first unreadable lines of one raw file.
-- Parameters: datestr, source (its raw partition), file_name (quoted)
-- beeline -u "$URL" -f reject_samples.hql --hivevar datestr=2026-03-01 --hivevar source=web \
--   --hivevar file_name="'a.log'"
SELECT file_offset, reason, line
FROM dwd_reject
WHERE
  datestr = '${hivevar:datestr}' AND source = '${hivevar:source}' AND file_name = ${hivevar:file_name}
  AND reason NOT IN ('blank', 'header', 'error_log', 'other_service', 'partial', 'subrequest', 'closed_day')
ORDER BY file_offset
LIMIT 3;
