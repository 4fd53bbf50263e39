-- The robots, by requests and bytes, since many of them view no page.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f bots.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
SELECT
  COALESCE(bot_name, '(unnamed)') AS bot_name,
  COALESCE(bot_class, '(unknown)') AS bot_class,
  bot_reason,
  SUM(requests) AS requests,
  SUM(IF(kind = 'page', requests, 0)) AS pageviews,
  SUM(bytes_sent) AS bytes_sent,
  CASE bot_reason
    WHEN 'staff' THEN 'your own address or agent'
    WHEN 'empty_agent' THEN 'sent no agent'
    WHEN 'known_agent' THEN 'its agent is a known robot'
    WHEN 'health_check' THEN 'a load balancer or a health check'
    WHEN 'agent_word' THEN 'its agent calls it a robot'
    WHEN 'agent_contact' THEN 'its agent gives a URL or an e-mail address'
    WHEN 'bare_agent' THEN 'its agent is the default of a library'
    WHEN 'spam_referrer' THEN 'its referrer is known for spam'
    WHEN 'max_pageviews' THEN 'more pages than a person reads'
    WHEN 'pace' THEN 'faster than a person reads'
    WHEN 'no_assets' THEN 'fetched no style, script or image, as browsers here do'
    WHEN 'no_fetch_headers' THEN 'lacks a header that its browser always sends'
    WHEN 'probe' THEN 'looked for secrets or weak software'
    WHEN 'hosting' THEN 'came from a hosting company'
    WHEN 'long_visit' THEN 'many pages, and no style, script or image'
    WHEN 'forged_agent' THEN 'no browser writes its agent so'
    WHEN 'forged_referrer' THEN 'no browser writes its referrer so'
    WHEN 'old_browser' THEN 'its browser was years out of date'
    WHEN 'fleet' THEN 'one of many with this agent, hardly any of which fetch assets'
    WHEN 'rotating_agents' THEN 'one of several agents at an address that fetches no assets'
    WHEN 'probing_address' THEN 'a scanner used the same address'
    WHEN 'one_url' THEN 'asked for one page again and again'
    WHEN 'outdated_browser' THEN 'its browser was months out of date, among other signs'
    WHEN 'not_a_browser' THEN 'its agent names no browser, among other signs'
    WHEN 'self_referrer' THEN 'gave the page as its own referrer, among other signs'
    WHEN 'robots_txt' THEN 'read robots.txt, among other signs'
    WHEN 'mostly_errors' THEN 'guessed at URLs, among other signs'
    WHEN 'no_referrer' THEN 'came by no link, among other signs'
  END AS explanation
FROM dws_hour
WHERE
  datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND is_bot
  AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
GROUP BY bot_name, bot_class, bot_reason
ORDER BY requests DESC, bot_name, bot_class, bot_reason
LIMIT 50;
