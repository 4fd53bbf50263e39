-- Every line but blanks and headers. A valid line is a pageview.
-- beeline -u "$URL" -f ods_weblog_origin.hql
CREATE OR REPLACE VIEW ods_weblog_origin AS
SELECT
  kind = 'page' AS valid,
  ip AS remote_addr,
  user_name AS remote_user,
  time_local,
  CONCAT(path, COALESCE(CONCAT('?', query), '')) AS request,
  status,
  bytes_sent AS body_bytes_sent,
  referrer AS http_referer,
  user_agent AS http_user_agent,
  datestr
FROM dwd_request
UNION ALL
SELECT
  FALSE AS valid,
  CAST(NULL AS STRING) AS remote_addr,
  CAST(NULL AS STRING) AS remote_user,
  '-invalid_time-' AS time_local,
  CAST(NULL AS STRING) AS request,
  CAST(NULL AS INT) AS status,
  CAST(NULL AS BIGINT) AS body_bytes_sent,
  CAST(NULL AS STRING) AS http_referer,
  CAST(NULL AS STRING) AS http_user_agent,
  datestr
FROM dwd_reject
WHERE reason NOT IN ('blank', 'header', 'closed_day', 'error_log', 'other_service', 'partial', 'subrequest');
