-- Places each page and each event of these days in its visit, and says who made that visit.
-- A visit touches two days at most, so one more day on either side is all that has to be read of the requests.
-- The verdict also reads the week that ends with the first day of the visit, from dwd_visitor and dwd_day.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- Days: site
-- Looks back: 7 days
-- beeline -u "$URL" -f 04_pageview.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: python, bundle_folder, bundle
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=20000;
SET hive.exec.max.dynamic.partitions.pernode=20000;
SET hive.stats.column.autogather=false;  -- noqa: CP04
ADD FILE ${hivevar:bundle_folder}/${hivevar:bundle};
-- Hive 3 and later would otherwise drop the SORT BY below.
SET hive.remove.orderby.in.subquery=false;  -- noqa: CP04
-- Without column statistics Hive takes these rows for 100 times their size, and starts a reducer for each 256 MB.
SET hive.exec.reducers.bytes.per.reducer=4000000000;

-- The linter cannot parse WITH before a statement that has several inserts.
-- noqa: disable=PRS
WITH nearby AS (
  SELECT
    visitor_id, time_ms, datestr, kind, role, method, status, page, events, referrer_host, host,
    user_agent, user_name, bot_reason, network, logs_headers, time_local, ip, section, bot_name, bot_class, cookie_id,
    bytes_sent, goals, country, region, city, response_ms, site_search, file_name, file_offset, source, raw_datestr,
    COALESCE(redacted_path, path) AS path, COALESCE(redacted_query, query) AS query,
    COALESCE(redacted_referrer, referrer) AS referrer,
    IF(content_type IS NOT NULL AND fetch_dest IS NULL, TRUE, NULL) AS lacks_fetch_dest,
    IF(
      client_id IS NOT NULL OR role IS NOT NULL,
      CONCAT(raw_datestr, '/', source, '/', file_name, '/', CAST(file_offset AS STRING)), NULL
    ) AS line_id
  FROM dwd_request
  WHERE
    datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 1) AS STRING)
    AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
    AND (kind IN ('page', 'redirect') OR events IS NOT NULL OR role IN ('route', 'prefetch') OR fetch_dest IS NOT NULL)
),

-- Where visitors are told apart by a login or a cookie, their first pages often lack it.
links AS (
  SELECT TRANSFORM (client_id, time_ms, datestr, visitor_id, kind, line_id)
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
    USING '${hivevar:python} ${hivevar:bundle} link_visitors.py'
    AS (client_id STRING, line_id STRING, visitor_id STRING)
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
  FROM (
    SELECT
      client_id, time_ms, datestr, visitor_id, kind, file_name, file_offset, source, raw_datestr,
      CONCAT(raw_datestr, '/', source, '/', file_name, '/', CAST(file_offset AS STRING)) AS line_id
    FROM dwd_request
    WHERE
      datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 1) AS STRING)
      AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
      AND client_id IS NOT NULL
    DISTRIBUTE BY client_id
    SORT BY client_id, time_ms, file_name, file_offset, source, raw_datestr
  ) AS ordered
),

-- Hive 4.0.1's map join matches no row of a script's output unless that is grouped first.
owners AS (
  SELECT client_id, line_id, MAX(visitor_id) AS visitor_id
  FROM links
  GROUP BY client_id, line_id
),

linked AS (
  SELECT nearby.*, COALESCE(owners.visitor_id, nearby.visitor_id) AS owner_id
  FROM nearby
  LEFT JOIN owners ON nearby.visitor_id = owners.client_id AND nearby.line_id = owners.line_id
),

-- find_visits.py weighs the signs of the next two steps with those that it finds in the visit itself.
visitors AS (
  SELECT
    datestr, visitor_id, has_prefetches,
    CONCAT_WS(
      ',',
      IF(has_assets, 'assets', NULL),
      IF(SUM(IF(has_assets, 1, 0)) OVER last_week > 0 AND NOT has_assets, 'earlier_days', NULL),
      IF(has_icon, 'icon', NULL),
      IF(has_prefetches, 'prefetches', NULL),
      IF(has_probed, 'probe', IF(is_on_probing_address, 'probing_address', NULL)),
      IF(has_robots_txt, 'robots_txt', NULL),
      IF(has_mostly_errors, 'mostly_errors', NULL),
      IF(is_on_rotating_address, 'rotating_agents', NULL),
      IF(is_in_fleet, 'fleet', NULL)
    ) AS signs
  FROM dwd_visitor
  WHERE
    datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 7) AS STRING)
    AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
  WINDOW last_week AS (
    PARTITION BY visitor_id ORDER BY DATEDIFF(datestr, '1970-01-01') RANGE BETWEEN 6 PRECEDING AND CURRENT ROW
  )
),

days AS (
  SELECT
    datestr, site_host, searchers, searchers_with_assets,
    CONCAT_WS(
      ',',
      IF(SUM(fetchers) OVER last_week > 0, 'site_any_assets', NULL),
      IF(SUM(renderers) OVER last_week >= IF(SUM(visitors) OVER last_week >= 20, 1, 3), 'site_assets', NULL),
      IF(
        SUM(readers) OVER last_week >= 3 AND SUM(readers_with_assets) OVER last_week * 3 < SUM(readers) OVER last_week,
        'site_cached_assets', NULL
      ),
      IF(renderers_with_fetch_dest * 2 > renderers, 'site_fetch_headers', NULL)
    ) AS signs
  FROM dwd_day
  WHERE
    datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 7) AS STRING)
    AND CAST(DATE_ADD(DATE '${hivevar:last_day}', 1) AS STRING)
  WINDOW last_week AS (ORDER BY DATEDIFF(datestr, '1970-01-01') RANGE BETWEEN 6 PRECEDING AND CURRENT ROW)
),

requests AS (
  SELECT
    linked.*, days.site_host, days.searchers, days.searchers_with_assets,
    CONCAT_WS(',', visitors.signs, days.signs) AS day_signs
  FROM linked
  LEFT JOIN visitors ON linked.owner_id = visitors.visitor_id AND linked.datestr = visitors.datestr
  LEFT JOIN days ON linked.datestr = days.datestr
  -- Only their referrers can show that a page which was fetched ahead was opened.
  WHERE linked.kind IN ('page', 'redirect') OR linked.events IS NOT NULL OR visitors.has_prefetches
),

placed AS (
  SELECT TRANSFORM (
    role, method, events, referrer_host, bot_reason, network, logs_headers, lacks_fetch_dest,
    day_signs, site_host, searchers, searchers_with_assets,
    owner_id, time_ms, datestr, kind, line_id, status, path, page, query, referrer, host, user_agent, user_name,
    time_local, ip, section, bot_name, bot_class, cookie_id, bytes_sent, goals, country, region, city,
    response_ms, site_search
  )
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
    USING '${hivevar:python} ${hivevar:bundle} find_visits.py'
    AS (
      visit_id STRING, bot_reason STRING, evidence STRING, is_confirmed BOOLEAN,
      step INT, stay_seconds INT, is_exit BOOLEAN, previous_path STRING, next_path STRING,
      redirect_query STRING, redirect_referrer STRING, event STRING, value DOUBLE, is_goal BOOLEAN, event_page STRING,
      visitor_id STRING, time_ms BIGINT, datestr STRING, kind STRING, line_id STRING, status INT,
      path STRING, page STRING, query STRING, referrer STRING, host STRING, user_agent STRING, user_name STRING,
      time_local STRING, ip STRING, section STRING, bot_name STRING, bot_class STRING, cookie_id STRING,
      bytes_sent BIGINT, goals STRING, country STRING, region STRING, city STRING,
      response_ms BIGINT, site_search STRING
    )
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
  FROM (
    SELECT * FROM requests
    DISTRIBUTE BY owner_id
    SORT BY owner_id, time_ms, file_name, file_offset, source, raw_datestr
  ) AS ordered
)

FROM placed

INSERT OVERWRITE TABLE dw_pageview PARTITION (datestr)
SELECT
  visit_id, visitor_id, step, time_ms, time_local, ip, path, query, section, referrer, previous_path, next_path,
  stay_seconds, is_exit, bot_reason IS NOT NULL AS is_bot, bot_reason, bot_name, bot_class,
  user_name, cookie_id, user_agent, host, status, bytes_sent, goals, country, region, city,
  page, response_ms, site_search, evidence, is_confirmed, redirect_query, redirect_referrer,
  IF(kind = 'page', NULL, line_id) AS opened_line, datestr
WHERE event IS NULL AND datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'

INSERT OVERWRITE TABLE dw_event PARTITION (datestr)
SELECT
  event, visit_id, visitor_id, time_ms, time_local, value, bot_reason IS NOT NULL AS is_bot,
  event_page AS page, step, path, is_goal, datestr
WHERE event IS NOT NULL AND datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}';
