#!/usr/bin/env bash
# Usage: CLICKCOMB_JDBC_URL=jdbc:hive2://host:10000/ daily.sh [OPTION...] DAY [LAST_DAY] [BEELINE_OPTION...]
#
# Cleans the raw files in ods_weblog/datestr=DAY/, up to LAST_DAY, and rebuilds the days that their lines reach, or
# reached before. Days may come in any order, and a run that fails is finished by running it again.
# Run the copy that deploy.sh publishes. It needs bash, the GNU tools and beeline.
#
#   --require-files  fail, before anything is changed, if one of the days has no raw file
#   --check          then run the checks on these days, and exit with 3 if one fails
set -euo pipefail

fail() { printf 'error: %s\n' "$1" >&2; exit "${2:-1}"; }
shifted() { date -u -d "$1 $2 days" +%F; }
days_of() { # FIRST LAST, as a list with commas
  local days=$1
  while [[ ${days##*,} < $2 ]]; do days+=,$(shifted "${days##*,}" +1); done
  echo "$days"
}

given=() login=() with_checks=false needs_files=false here=$(dirname "$0")
for word in "$@"; do
  case $word in
    -h | --help) sed -n '2,9s/^# \?//p' "$0"; exit ;;
    --check) with_checks=true ;;
    --require-files) needs_files=true ;;
    *) if [[ $word == -* ]] || ((${#login[@]})); then login+=("$word"); else given+=("$word"); fi ;;
  esac
done
from=${given[0]:-} to=${given[1]:-${given[0]:-}} again="run daily.sh ${given[*]} again"
for day in "$from" "$to"; do
  [[ ${#given[@]} -le 2 && $day =~ ^(19|2[0-9])[0-9-]{8}$ && $(shifted "$day" +0 2>/dev/null) == "$day" ]] ||
    fail "give the raw day, or the first and the last, as yyyy-MM-dd. See daily.sh --help." 2
done
[[ ! $to < $from && $to < $(shifted "$from" +366) ]] || fail "give the earlier day first, and at most 366 days." 2
[[ ${CLICKCOMB_JDBC_URL:-} ]] || fail "set CLICKCOMB_JDBC_URL to beeline's URL, such as jdbc:hive2://host:10000/" 2
[[ -f $here/deployed.sh ]] || fail "this daily.sh is not the copy that deploy.sh publishes. Run that one." 2
warehouse='' database='' few_partitions='' large_day_bytes='' packing_ratio=''
# shellcheck source=/dev/null
source "$here/deployed.sh"
mapfile -t raw_stages < <(grep -ilE '^-- Days: *raw' "$here"/hql/daily/*.hql)
mapfile -t site_stages < <(grep -iLE '^-- Days: *raw' "$here"/hql/daily/*.hql)
((${#raw_stages[@]} && ${#site_stages[@]})) || fail "$here/hql/daily/ lacks its stages. Fetch the whole folder again." 2
mapfile -t project_stages < <(find "$here/hql" -path "*/hql/project/daily/*.hql" | LC_ALL=C sort)
mapfile -t project_checks < <(find "$here/hql" -regex '.*/hql/project/checks/[^/]*\.hql')
look_back() { { echo 1; sed -nE 's/^-- Looks back: *([0-9]+) day.*/\1/Ip' "$@"; } | sort -n | tail -n 1; }
raw_days=$(days_of "$from" "$to")
pending=$warehouse/_clickcomb/pending # the days that the lines touched before, kept as folders until they are rebuilt

if command -v flock >/dev/null; then exec 9<"$0" && flock 9; fi # one run at a time from this folder
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# `queue` and `queue_file` collect statements, and `run` has one beeline run them and leaves their rows in $work/rows.
queue() { printf '%s;\n' "$@" >>"$work/next.hql"; }
queue_file() { sed "s/^\(SET hivevar:first_open_day=\).*/\1${first_open_day:-};/" "$1" >>"$work/next.hql"; }
run() {
  local code=0
  queue "SELECT CONCAT('script', ' finished')" # beeline -f exits with 0 when it cannot connect
  beeline -u "$CLICKCOMB_JDBC_URL" --silent=true --showHeader=false --outputformat=tsv2 "${login[@]}" --force=false \
    -f "$work/next.hql" --hivevar "first_day=$1" --hivevar "last_day=$2" </dev/null >"$work/rows" 2>"$work/said" 9<&- ||
    code=$?
  sed -E '/^\s*(at |\.\.\. [0-9]+ more|$)/d' "$work/said" >&2 # without Java's stacks
  ! grep -q 'Cannot run program' "$work/said" || ((code == 0)) ||
    fail "the nodes cannot start the scripts' Python. Name it with deploy.sh --node-python, and $again."
  ((code == 0)) || fail "beeline failed. Once that is mended, $again."
  grep -q 'script finished' "$work/rows" || fail "beeline did not run the script. Once Hive answers, $again."
  echo "USE \`$database\`;" >"$work/next.hql"
}
rows() { grep -oE "$1" "$work/rows" || true; }
ledger_days() { cut -s -f 4 "$work/rows" | sed -n '/^[0-9-]\{10\}$/p' | sort -u; }
rewriting() { queue "dfs -mkdir -p $warehouse/_clickcomb/rewritten/${1//,/ $warehouse/_clickcomb/rewritten/}"; } # DAYS

# As hql/ops/large_days.hql explains. DAYS are those that the next stage writes, if they are known.
choose_writers() { # [DAYS]
  local commas=${1//[^,]/}
  if ((hive_version >= 4)) && [[ $large_days || ($1 && ${#commas} -lt $few_partitions) ]]; then
    queue_file "$here/hql/ops/large_days.hql"
  fi
}

# build STAGE FIRST_DAY LAST_DAY PARTITIONS [QUERY], where PARTITIONS is a glob of those that the stage is to replace.
# Hive overwrites only the partitions that it has rows for, so any whose files it left untouched are stale.
build() {
  local tables paths times folder partition
  echo "... $(basename "$1" .hql), $2 to $3" >&2
  tables=$(sed -E 's/--.*|`//g; s/.*/\L&/' "$1" | tr -s '[:space:]' ' ' |
    grep -oE 'insert overwrite table [a-z0-9_.]+' | sed 's/.*[ .]//' | paste -sd ,)
  queue "SET hivevar:files=$warehouse/{_clickcomb,{$tables}/$4/[^._]*}"
  for file in "$here/hql/ops/files.hql" "$1" "$here/hql/ops/files.hql" "${@:5}"; do queue_file "$file"; done
  run "$2" "$3"
  paths=$(rows '^[a-z0-9]+:/.*') times=$(rows '^[0-9]+$')
  [[ $(wc -l <<<"$paths") == "$(wc -l <<<"$times")" ]] || fail "the files changed meanwhile. Wait, and $again."
  while read -r folder; do
    [[ $folder =~ ^([a-z0-9_]+)/(datestr=([0-9-]+)[A-Za-z0-9_./=-]*)$ ]] || continue
    [[ $folder == *raw_datestr=* && ${BASH_REMATCH[3]} < $first_open_day ]] && continue
    partition=${BASH_REMATCH[2]//=/=\'}
    queue "ALTER TABLE ${BASH_REMATCH[1]} DROP IF EXISTS PARTITION (${partition//\//\', }')"
    queue "dfs -rm -r -f -skipTrash $warehouse/$folder"
  done < <(paste <(echo "$paths") <(echo "$times") | sort | uniq -d | sed -E 's|.*/(\w+/datestr=.*)/.*|\1|' | uniq)
}

queue "USE \`$database\`" "SET hive.msck.path.validation=ignore" "MSCK REPAIR TABLE ods_weblog SYNC PARTITIONS"
queue "dfs -cat $warehouse/_clickcomb/state.json"
queue "dfs -ls -d -C $warehouse/{_clickcomb/{state.json,pending/*/?*},ods_weblog/datestr={$raw_days}/source=*/[^._]*}"
queue "dfs -du $warehouse/{_clickcomb/state.json,ods_weblog/datestr={$raw_days}/source=*/[^._]*}"
queue "SELECT CONCAT('version ', version())"
queue_file "$here/hql/ops/ledger.hql"
run "$from" "$to"
hive_version=$(rows '^version [0-9]+' | cut -d ' ' -f 2)
large_days=$(rows '^[0-9]+ .*/ods_weblog/datestr=.*' | sed -E 's| .*/datestr=([0-9-]+)/| \1 |' |
  awk -v most="$large_day_bytes" -v ratio="$packing_ratio" '(bytes[$2] += $1 * (/\.(gz|bz2)$/ ? ratio : 1)) > most { print $2 }')
first_open_day=$(rows '"first_open_day": *"[0-9-]+' | tail -n 1 | cut -d '"' -f 4)
[[ $first_open_day ]] || fail "$warehouse/_clickcomb/state.json cannot be read. Run deploy.sh again."
for day in ${raw_days//,/ }; do
  ! $needs_files || grep -qE "^[a-z0-9]+:/.*/ods_weblog/datestr=$day/" "$work/rows" ||
    fail "$warehouse/ods_weblog/datestr=$day/source=*/ has no file. Nothing was built."
done
touched=$(ledger_days; rows '/pending/.*/[0-9-]+$' | sed 's|.*/||')
for each in $touched; do queue "dfs -mkdir -p $pending/$from/$each"; done
rewriting "$raw_days"

raw_partitions="{datestr={$raw_days},datestr=*/raw_datestr={$raw_days}}/source=*"
for stage in "${raw_stages[@]}"; do
  then_ledger=()
  [[ $stage != "${raw_stages[-1]}" ]] || then_ledger=("$here/hql/ops/ledger.hql")
  choose_writers ''
  build "$stage" "$from" "$to" "$raw_partitions" "${then_ledger[@]}"
done

# reach BEFORE AFTER sets `ranges` to the open days that near to a line, as runs of days that follow one another.
with_lines=$({ echo "$touched"; ledger_days; } | sort -u)
reach() {
  local each first last
  ranges=()
  for each in $with_lines; do
    first=$(shifted "$each" "-$1") last=$(shifted "$each" "+$2")
    [[ ! $last < $first_open_day ]] || continue
    [[ ! $first < $first_open_day ]] || first=$first_open_day
    if ((${#ranges[@]})) && [[ ! $(shifted "${ranges[-1]#* }" +1) < $first ]]; then
      ranges[-1]="${ranges[-1]% *} $last"
    else
      ranges+=("$first $last")
    fi
  done
}
# A stage reads the stage before it on neighbouring days, so it waits until that has done every range.
build_ranges() {
  local stage range days
  for stage in "$@"; do
    for range in "${ranges[@]}"; do
      days=$(days_of "${range% *}" "${range#* }")
      [[ $stage != "$1" ]] || rewriting "$days"
      choose_writers "$days"
      build "$stage" "${range% *}" "${range#* }" "datestr={$days}"
    done
  done
}

before=1 after=$(look_back "${site_stages[@]}")
reach $before "$after"
build_ranges "${site_stages[@]}"
built=("${ranges[@]/ / to }")
for stage in "${project_stages[@]}"; do # each reads what is built before it, so a line reaches further with each
  before=$((before + 1)) after=$((after + $(look_back "$stage")))
  reach $before $after
  build_ranges "$stage"
done
[[ -z $touched ]] || queue "dfs -rm -r -f -skipTrash $pending"
! grep -q '^dfs' "$work/next.hql" || run "$from" "$to"
if ((${#built[@]})); then
  printf 'Built %s.\n' "${built[@]}" >&2
else
  echo "warning: raw day ${given[*]} in $warehouse/ods_weblog has no request for an open day, so none was built." >&2
fi

$with_checks || exit 0
for check in "$here"/hql/checks/*.hql "${project_checks[@]}"; do # each gives the rows that break it
  queue "SELECT 'check $(basename "$check" .hql)'"
  queue_file "$check"
done
run "$from" "$to"
problems=$(awk '/^check / { name = $2; next } name && NF && !/^script finished/ && shown[name]++ < 5 { print name ": " $0 }' \
  "$work/rows" | cat -v)
[[ -z $problems ]] || fail "checks failed."$'\n'"$problems" 3
echo "The checks pass." >&2
