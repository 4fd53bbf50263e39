-- The figures of the pages report for each section of the site.
-- Nothing tells how long a visit's last page was read, so the mean leaves those views out.
-- Parameters: first_day, last_day (yyyy-MM-dd, inclusive)
-- beeline -u "$URL" -f sections.hql --hivevar first_day=2026-03-01 --hivevar last_day=2026-03-07
WITH sections AS (
  SELECT
    section,
    SUM(pageviews) AS pageviews,
    SUM(entries) AS entries,
    SUM(exits) AS exits,
    SUM(stay_seconds) AS stay_seconds
  FROM dws_page
  WHERE
    datestr BETWEEN '${hivevar:first_day}' AND '${hivevar:last_day}' AND NOT is_bot
    AND DATE '${hivevar:first_day}' <= DATE '${hivevar:last_day}'  -- fails if a day is not set
  GROUP BY section
)

SELECT
  COALESCE(section, '(none)') AS section, pageviews, entries, exits,
  ROUND(exits / pageviews, 4) AS exit_rate,
  ROUND(stay_seconds / NULLIF(pageviews - exits, 0), 1) AS mean_stay_seconds
FROM sections
ORDER BY pageviews DESC, section
LIMIT 50;
