-- Works out, for each day on its own, the facts about the site and its visitors that the rules for visits need.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- Days: site
-- beeline -u "$URL" -f 03_day.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hive.exec.max.dynamic.partitions=20000;
SET hive.exec.max.dynamic.partitions.pernode=20000;
SET hive.stats.column.autogather=false;  -- noqa: CP04

WITH visitors AS (
  SELECT
    datestr, visitor_id,
    MIN(IF(kind = 'asset', NULL, user_agent)) AS user_agent,
    -- The address of a proxy says nothing about those behind it.
    MIN(IF(network IN ('cloudflare', 'private'), NULL, ip)) AS ip,
    COUNT(IF(bot_reason IS NULL, 1, NULL)) > 0 AS passes_for_browser,
    COUNT(IF(kind = 'page', 1, NULL)) AS pages,
    COUNT(IF(kind = 'asset' AND role IS NULL, 1, NULL)) AS assets,
    COUNT(IF(kind = 'error' AND referrer_host IS NULL AND role IS NULL, 1, NULL)) AS errors,
    COUNT(IF(kind != 'asset' AND role IS NULL, 1, NULL)) AS own_requests,
    COUNT(IF(role = 'icon' AND referrer_host IS NOT NULL, 1, NULL)) AS icons,
    COUNT(IF(role = 'probe', 1, NULL)) AS probes,
    COUNT(IF(role = 'robots_txt', 1, NULL)) AS robots_txts,
    COUNT(IF(role IN ('route', 'prefetch'), 1, NULL)) AS prefetches,
    COUNT(fetch_dest) AS fetch_dests,
    COUNT(IF(kind = 'page' AND referrer_kind = 'search' AND logs_headers, 1, NULL)) AS searches,
    COUNT(IF(kind = 'page' AND path != '/' AND INSTR(referrer, path) = 0, 1, NULL)) AS links
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY datestr, visitor_id
),

neighbours AS (
  SELECT
    *,
    SUM(assets) OVER (PARTITION BY datestr, COALESCE(ip, visitor_id)) AS address_assets,
    SUM(probes) OVER (PARTITION BY datestr, COALESCE(ip, visitor_id)) AS address_probes,
    SUM(IF(passes_for_browser AND own_requests > 0, 1, 0))
      OVER (PARTITION BY datestr, COALESCE(ip, visitor_id)) AS address_visitors,
    SUM(IF(pages > 0, 1, 0)) OVER (PARTITION BY datestr, user_agent) AS agent_visitors,
    SUM(IF(pages > 0 AND assets > 0, 1, 0)) OVER (PARTITION BY datestr, user_agent) AS agent_renderers
  FROM visitors
)

INSERT OVERWRITE TABLE dwd_visitor PARTITION (datestr)
SELECT
  visitor_id, passes_for_browser,
  pages > 0 AS has_pages,
  assets > 0 AS has_assets,
  icons > 0 AS has_icon,
  fetch_dests > 0 AS has_fetch_dest,
  prefetches > 0 AS has_prefetches,
  searches > 0 AS is_searcher,
  (searches > 0 OR (pages > 1 AND links > 0)) AND probes + robots_txts + errors = 0 AS is_reader,
  probes > 0 AS has_probed,
  robots_txts > 0 AS has_robots_txt,
  errors >= 3 AND errors > pages AS has_mostly_errors,
  address_probes > 0 AND address_assets = 0 AS is_on_probing_address,
  address_visitors > 1 AND address_assets = 0 AS is_on_rotating_address,
  agent_visitors >= 10 AND agent_renderers * 10 < agent_visitors AS is_in_fleet,
  datestr
FROM neighbours;

WITH asset_referrers AS (
  SELECT datestr, IF(kind = 'asset', referrer_host, NULL) AS referrer_host, COUNT(*) AS requests
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND kind IN ('page', 'asset')
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY datestr, IF(kind = 'asset', referrer_host, NULL)
),

shares AS (
  SELECT *, SUM(IF(referrer_host IS NULL, 0, requests)) OVER (PARTITION BY datestr) AS referred_assets
  FROM asset_referrers
),

-- The requests decide which days get a row: dwd_visitor may still hold a day that has lost all of them.
days AS (
  SELECT datestr, MAX(IF(requests * 2 > referred_assets, referrer_host, NULL)) AS site_host
  FROM shares
  GROUP BY datestr
),

browsers AS (
  SELECT
    datestr,
    COUNT(IF(is_searcher, 1, NULL)) AS searchers,
    COUNT(IF(is_searcher AND has_assets, 1, NULL)) AS searchers_with_assets,
    COUNT(IF(has_pages, 1, NULL)) AS visitors,
    COUNT(IF(has_assets, 1, NULL)) AS fetchers,
    COUNT(IF(has_pages AND has_assets, 1, NULL)) AS renderers,
    COUNT(IF(has_pages AND has_assets AND has_fetch_dest, 1, NULL)) AS renderers_with_fetch_dest,
    COUNT(IF(is_reader, 1, NULL)) AS readers,
    COUNT(IF(is_reader AND has_assets, 1, NULL)) AS readers_with_assets
  FROM dwd_visitor
  WHERE datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND passes_for_browser
  GROUP BY datestr
)

INSERT OVERWRITE TABLE dwd_day PARTITION (datestr)
SELECT
  days.site_host,
  COALESCE(browsers.searchers, 0) AS searchers,
  COALESCE(browsers.searchers_with_assets, 0) AS searchers_with_assets,
  browsers.visitors, browsers.fetchers, browsers.renderers, browsers.renderers_with_fetch_dest,
  browsers.readers, browsers.readers_with_assets, days.datestr
FROM days
LEFT JOIN browsers ON days.datestr = browsers.datestr;
