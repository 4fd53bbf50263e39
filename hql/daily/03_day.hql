-- Sums up each day on its own: what each visitor did, and what the visitors showed of the site's URLs and hosts.
-- Later stages look back through these small tables, and not through the requests.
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
    MIN(IF(network IN ('cloudflare', 'private', 'relay', 'prefetch_proxy'), NULL, ip)) AS ip,
    COUNT(IF(bot_reason IS NULL, 1, NULL)) > 0 AS passes_for_browser,
    COUNT(IF(network = 'hosting', 1, NULL)) > 0 AS is_hosted,
    COUNT(IF(kind = 'page' AND COALESCE(network, '') != 'prefetch_proxy', 1, NULL)) AS pages,
    COUNT(IF(kind = 'asset' AND role IS NULL, 1, NULL)) AS assets,
    COUNT(IF(kind = 'asset' AND role IS NULL AND referrer_kind != 'search', 1, NULL)) AS referred_assets,
    COUNT(IF(kind = 'error' AND referrer_host IS NULL AND role IS NULL, 1, NULL)) AS errors,
    COUNT(IF(kind != 'asset' AND role IS NULL, 1, NULL)) AS own_requests,
    COUNT(IF(role = 'icon', 1, NULL)) AS icons,
    COUNT(IF(role = 'icon', referrer_host, NULL)) AS referred_icons,
    COUNT(IF(role = 'probe', 1, NULL)) AS probes,
    COUNT(IF(role = 'robots_txt', 1, NULL)) AS robots_txts,
    COUNT(IF(role IN ('route', 'prefetch', 'fetched'), 1, NULL)) AS prefetches,
    COUNT(fetch_dest) AS fetch_dests,
    COUNT(IF(kind = 'page', user_name, NULL)) AS logins,
    COUNT(IF(kind = 'page' AND referrer_kind = 'search' AND logs_headers, 1, NULL)) AS searches,
    MIN(IF(kind = 'page' AND referrer_kind = 'search', referrer_host, NULL)) AS search_host,
    COUNT(IF(kind = 'page' AND path != '/' AND INSTR(referrer, path) = 0, 1, NULL)) AS links,
    MIN(IF(kind = 'beacon' AND method IS NOT NULL, time_ms, NULL)) AS first_beacon_ms,
    COUNT(IF(role = 'active', method, NULL)) AS uses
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
  referred_icons > 0 OR (icons > 0 AND assets > 0) AS has_icon,
  fetch_dests > 0 AS has_fetch_dest,
  prefetches > 0 AS has_prefetches,
  pages > 0 AND searches > 0 AS is_searcher,
  pages > 0 AND (searches > 0 OR (pages > 1 AND links > 0)) AND probes + robots_txts + errors = 0 AS is_reader,
  probes > 0 AS has_probed,
  robots_txts > 0 AS has_robots_txt,
  errors >= 3 AND errors > pages AS has_mostly_errors,
  address_probes > 0 AND address_assets = 0 AS is_on_probing_address,
  address_visitors > 1 AND address_assets = 0 AS is_on_rotating_address,
  agent_visitors >= 10 AND agent_renderers * 10 < agent_visitors AS is_in_fleet,
  user_agent, is_hosted,
  logins > 0 AS has_login,
  assets, referred_assets, search_host, first_beacon_ms,
  uses > 0 AS has_used_page,
  datestr
FROM neighbours;

-- Those who look most like browsers vote first. A visitor_id is a hash, so among them the sample is fair.
WITH voters AS (
  SELECT
    datestr, visitor_id, is_hosted,
    ROW_NUMBER() OVER (
      PARTITION BY datestr ORDER BY IF(has_used_page OR (has_pages AND (has_assets OR is_reader)), 0, 1), visitor_id
    ) AS place
  FROM dwd_visitor
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
    AND passes_for_browser AND (has_pages OR has_assets OR first_beacon_ms IS NOT NULL)
),

requests AS (
  SELECT
    datestr, visitor_id, time_ms, kind, method, path, query, redacted_query, page, section, referrer, referrer_kind,
    referrer_host, beacon
  FROM dwd_request
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}'
    AND kind IN ('page', 'asset', 'other', 'beacon') AND COALESCE(role, '') NOT IN ('icon', 'probe')
),

sampled AS (
  SELECT requests.*, voters.is_hosted
  FROM requests
  INNER JOIN voters ON requests.datestr = voters.datestr AND requests.visitor_id = voters.visitor_id
  WHERE voters.place <= 200
  DISTRIBUTE BY visitor_id  -- or the lateral view below would have Hive read every request row by row
),

urls AS (
  SELECT
    datestr, visitor_id, is_hosted, time_ms, kind, path, query, redacted_query, page, section, referrer_kind,
    CONCAT_WS('?', path, query) AS url,
    query IS NOT NULL AND INSTR(referrer, path) > 0 AS is_self_call,
    -- A beacon says itself which page it comes from.
    IF(kind = 'beacon', NULLIF(SPLIT(beacon, ' ')[0], ''), referrer_host) AS referrer_host,
    COALESCE(
      IF(kind = 'beacon' AND method IS NOT NULL, SPLIT(beacon, ' ')[1], NULL),
      IF(referrer_kind = 'referral', SUBSTR(referrer, NULLIF(LOCATE('/', referrer, 9), 0)), NULL)
    ) AS referrer_url
  FROM sampled
),

-- A request mentions a URL by asking for it as a page (side 0), or by naming it as its referrer (side 1).
mentions AS (
  SELECT
    datestr, visitor_id, is_hosted, time_ms, kind, path, query, redacted_query, page, section, referrer_host,
    is_self_call, side, mentioned,
    time_ms - MIN(IF(side = 0, time_ms, NULL)) OVER same_url AS since_asked_ms,
    (MAX(IF(side = 1, time_ms, NULL)) OVER same_url) - time_ms AS until_named_ms,
    (MAX(IF(side = 1 AND kind = 'asset', time_ms, NULL)) OVER same_url) - time_ms AS until_loaded_ms,
    MIN(IF(side = 0, referrer_host, NULL)) OVER same_url AS source_host,
    MAX(IF(side = 0 AND referrer_kind != 'referral', 1, 0)) OVER same_url = 1 AS has_known_source,
    MAX(IF(kind = 'beacon', 1, 0)) OVER same_url = 1 AS is_reported
  FROM urls
    LATERAL VIEW POSEXPLODE(ARRAY(IF(kind = 'page', url, NULL), NULLIF(referrer_url, url))) sides AS side, mentioned
  WHERE mentioned IS NOT NULL
  WINDOW same_url AS (PARTITION BY datestr, visitor_id, mentioned)
),

votes AS (
  SELECT
    datestr, visitor_id, path, referrer_host, is_reported,
    REGEXP_REPLACE(CONCAT_WS('?', page, COALESCE(redacted_query, query)), '[0-9]+|[=&].*', '*') AS pattern,
    CASE
      WHEN path = '/' THEN NULL
      WHEN is_self_call THEN CONCAT('*?', REGEXP_EXTRACT(COALESCE(redacted_query, query), '^([^=&]*)', 1), '*')
      ELSE CONCAT('/', section, '/**')
    END AS family,
    CASE
      WHEN kind != 'page' OR is_hosted THEN NULL
      WHEN side = 0 THEN IF(until_named_ms >= -5000, 'named', NULL)
      -- Only a browser's vote counts: a crawler asks for every link at once.
      WHEN since_asked_ms IS NULL OR (until_loaded_ms IS NULL AND NOT has_known_source) THEN NULL
      WHEN since_asked_ms BETWEEN 0 AND IF(is_self_call AND path != '/', 8000, 2000) THEN 'at_once'
      -- A strict referrer policy makes / of every page, so its assets say nothing about that one.
      WHEN since_asked_ms BETWEEN 0 AND 15000 AND until_loaded_ms >= -2000 AND mentioned != '/' THEN 'at_once'
      ELSE 'later'
    END AS on_url,
    CASE
      WHEN side = 0 THEN NULL
      WHEN kind = 'beacon' THEN 'sent'
      WHEN since_asked_ms >= 0 AND mentioned != '/' THEN 'named'
      -- Any site has a home page, and can link here from it.
      WHEN since_asked_ms >= 0 AND referrer_host != COALESCE(source_host, '')
        THEN IF(kind = 'asset' AND since_asked_ms <= 10000, 'named', 'later')
      ELSE 'cited'
    END AS on_host
  FROM mentions
)

INSERT OVERWRITE TABLE dwd_vote PARTITION (datestr)
SELECT
  subject,
  place = 2 AS is_host,
  COUNT(DISTINCT IF(place = 2 AND on_host = 'sent', NULL, visitor_id)) AS visitors,
  COUNT(DISTINCT IF(IF(place = 2, on_host, on_url) = 'named', visitor_id, NULL)) AS named,
  COUNT(DISTINCT IF(IF(place = 2, on_host, on_url) = 'later', visitor_id, NULL)) AS later,
  COUNT(DISTINCT IF(place < 2 AND on_url = 'at_once', visitor_id, NULL)) AS at_once,
  COUNT(DISTINCT IF(place < 2 AND on_url = 'at_once', path, NULL)) AS paths_at_once,
  COUNT(DISTINCT IF(place = 2 AND path LIKE '%.css', visitor_id, NULL)) AS styled,
  COUNT(DISTINCT IF(IF(place = 2, on_host = 'sent', place = 0 AND is_reported), visitor_id, NULL)) AS senders,
  datestr
FROM votes
  LATERAL VIEW POSEXPLODE(ARRAY(
    IF(on_url IS NULL, NULL, pattern), IF(on_url IS NULL, NULL, family), IF(on_host IS NULL, NULL, referrer_host)
  )) subjects AS place, subject
WHERE subject IS NOT NULL  -- Hive 4.0 drops a test that has columns from both sides of a lateral view
GROUP BY datestr, subject, place = 2;
