-- Says of each visitor on each day whether that was a person. It gathers the signs, and judge_visitors.py weighs them.
-- Robots that give themselves away by their agent or address are marked already, in dwd_request.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- Days: site
-- Looks back: 6 days
-- beeline -u "$URL" -f 06_verdict.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
-- deploy.sh fills in the rest: python, bundle_folder, bundle
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=20000;
SET hive.exec.max.dynamic.partitions.pernode=20000;
SET hive.stats.column.autogather=false;  -- noqa: CP04
ADD FILE ${hivevar:bundle_folder}/${hivevar:bundle};

WITH trails AS (
  SELECT
    datestr, visitor_id, MIN(start_ms) AS start_ms, MIN(user_agent) AS user_agent,
    CONCAT_WS(',', COLLECT_SET(signs)) AS signs, SUM(assets) AS assets, SUM(stray_assets) AS stray_assets
  FROM dwd_trail
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY datestr, visitor_id
),

visitors AS (
  SELECT
    datestr, visitor_id, search_host,
    (SUM(assets) OVER last_week) - assets AS earlier_assets,
    MAX(referred_assets) OVER last_week AS most_assets,
    CONCAT_WS(
      ',',
      IF(has_icon, 'icon', NULL),
      IF(has_probed, 'probe', IF(is_on_probing_address, 'probing_address', NULL)),
      IF(has_robots_txt, 'robots_txt', NULL),
      IF(has_mostly_errors, 'mostly_errors', NULL),
      IF(is_on_rotating_address, 'rotating_agents', NULL),
      IF(is_in_fleet, 'fleet', NULL)
    ) AS signs
  FROM dwd_visitor
  WHERE
    datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 6) AS STRING) AND '${hivevar:last_day}'
    AND passes_for_browser
  WINDOW last_week AS (
    PARTITION BY visitor_id ORDER BY DATEDIFF(datestr, '1970-01-01') RANGE BETWEEN 6 PRECEDING AND CURRENT ROW
  )
),

agent_days AS (
  SELECT
    datestr, user_agent,
    COUNT(*) AS visitors,
    COUNT(IF(is_reader, 1, NULL)) AS readers,
    COUNT(IF(has_assets, 1, NULL)) AS renderers,
    COUNT(IF(has_assets AND has_icon, 1, NULL)) AS with_icon
  FROM dwd_visitor
  WHERE
    datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 6) AS STRING) AND '${hivevar:last_day}'
    AND passes_for_browser AND has_pages
  GROUP BY datestr, user_agent
),

agents AS (
  SELECT
    datestr, user_agent,
    CONCAT_WS(
      ',',
      IF(SUM(renderers) OVER last_week > GREATEST(9, SUM(with_icon) OVER last_week * 5), 'browser_fleet', NULL),
      IF(SUM(visitors) OVER last_week > GREATEST(19, SUM(readers) OVER last_week * 20), 'agent_never_reads', NULL)
    ) AS signs
  FROM agent_days
  WINDOW last_week AS (
    PARTITION BY user_agent ORDER BY DATEDIFF(datestr, '1970-01-01') RANGE BETWEEN 6 PRECEDING AND CURRENT ROW
  )
),

engine_days AS (
  SELECT datestr, search_host, COUNT(*) AS renderers, COUNT(IF(has_icon, 1, NULL)) AS with_icon
  FROM dwd_visitor
  WHERE
    datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 6) AS STRING) AND '${hivevar:last_day}'
    AND passes_for_browser AND has_assets AND search_host IS NOT NULL AND user_agent NOT LIKE '%Mobile%'
  GROUP BY datestr, search_host
),

engines AS (
  SELECT
    datestr, search_host,
    IF(SUM(renderers) OVER last_week > GREATEST(3, SUM(with_icon) OVER last_week * 5), 'search_fleet', NULL) AS signs
  FROM engine_days
  WINDOW last_week AS (
    PARTITION BY search_host ORDER BY DATEDIFF(datestr, '1970-01-01') RANGE BETWEEN 6 PRECEDING AND CURRENT ROW
  )
),

weeks AS (
  SELECT
    datestr, searchers, searchers_with_assets, renderers_with_fetch_dest * 2 > renderers AS has_fetch_headers,
    senders, active_senders, non_senders, first_sender_ms, last_sender_ms,
    SUM(visitors) OVER last_week AS visitors,
    SUM(fetchers) OVER last_week AS fetchers,
    SUM(renderers) OVER last_week AS renderers,
    SUM(renderers_with_login) OVER last_week AS renderers_with_login,
    SUM(readers) OVER last_week AS readers,
    SUM(readers_with_assets) OVER last_week AS readers_with_assets,
    SUM(hosted_readers) OVER last_week AS hosted_readers,
    SUM(browsers) OVER last_week AS browsers,
    SUM(browsers_with_icon) OVER last_week AS browsers_with_icon,
    SUM(browser_assets) OVER last_week AS browser_assets
  FROM dwd_day
  WHERE datestr BETWEEN CAST(DATE_SUB(DATE '${hivevar:first_day}', 6) AS STRING) AND '${hivevar:last_day}'
  WINDOW last_week AS (ORDER BY DATEDIFF(datestr, '1970-01-01') RANGE BETWEEN 6 PRECEDING AND CURRENT ROW)
),

gathered AS (
  SELECT
    trails.visitor_id, trails.start_ms, trails.user_agent, trails.assets, trails.stray_assets,
    CONCAT_WS(',', trails.signs, visitors.signs, agents.signs, engines.signs) AS signs,
    visitors.earlier_assets, visitors.most_assets, weeks.*
  FROM trails
  INNER JOIN weeks ON trails.datestr = weeks.datestr
  LEFT JOIN visitors ON trails.datestr = visitors.datestr AND trails.visitor_id = visitors.visitor_id
  LEFT JOIN agents ON trails.datestr = agents.datestr AND trails.user_agent = agents.user_agent
  LEFT JOIN engines ON visitors.datestr = engines.datestr AND visitors.search_host = engines.search_host
)

INSERT OVERWRITE TABLE dwd_verdict PARTITION (datestr)
SELECT TRANSFORM (
  visitor_id, datestr, start_ms, user_agent, signs, assets, stray_assets, earlier_assets, most_assets,
  has_fetch_headers, searchers, searchers_with_assets, visitors, fetchers, renderers, renderers_with_login,
  readers, readers_with_assets, hosted_readers, browsers, browsers_with_icon, browser_assets,
  senders, active_senders, non_senders, first_sender_ms, last_sender_ms
)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
  USING '${hivevar:python} ${hivevar:bundle} judge_visitors.py'
  AS (visitor_id STRING, bot_reason STRING, evidence STRING, is_confirmed BOOLEAN, weights STRING, datestr STRING)
  ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS ''
FROM gathered;
