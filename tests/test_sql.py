"""`clickcomb sql`: the statements that an analyst runs, their errors, and the three formats."""

import csv
import io
import json
import os
import pty
import select
import subprocess
import sys

import pytest

from clickcomb.sql.scripts import quote
from support import Site

HITS = """
CREATE TABLE hits STORED AS PARQUET AS
SELECT 'ann' AS visitor, 3 AS moment, '/c' AS path
UNION ALL SELECT 'bob', 2, CAST(NULL AS STRING)
UNION ALL SELECT 'ann', 1, '/a'
UNION ALL SELECT 'ann', NULL, '/z'
"""
# Numbers each visitor's rows as they come, and shows how the path arrived.
NUMBERING = r"""
import itertools, sys
rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for visitor, theirs in itertools.groupby(rows, lambda row: row[0]):
    for step, (_, path) in enumerate(theirs, 1):
        print(visitor, step, path, f"<{path}>", sep="\t")
"""
SORTED = "(SELECT visitor, path, moment FROM hits DISTRIBUTE BY visitor SORT BY visitor, moment) ordered"
NUMBERED = [("ann", 1, "/a", "</a>"), ("ann", 2, "/c", "</c>"), ("ann", 3, "/z", "</z>"), ("bob", 1, None, "<\\N>")]
HOSTILE = ["\x1b[2J\x1b]0;title\x07", "=HYPERLINK(1)", " +1", "-2", "@a", 'a,"b"\r\nc', "[bold]x", "\u202egpj.exe"]
HOSTILE_QUERY = f"SELECT explode(array({', '.join(map(quote, HOSTILE))})) AS said"


class Analyst(Site):
    """Works in a database that has no warehouse tables, since a load takes Hive half a minute."""

    def sql(self, script, *options, code=0):
        return self.run("sql", f"USE {self.database}; {script}", *options, code=code)

    def table(self, script):
        return [tuple(row.values()) for row in json.loads(self.sql(script, "--format", "json").stdout)]

    def adding(self, name, source):
        return f"ADD FILE {self.write(name, source)}; SET hive.remove.orderby.in.subquery=false;"


@pytest.fixture(scope="module")
def analyst(tmp_path_factory, engine):
    site = Analyst(tmp_path_factory.mktemp("sql"), engine)
    site.run("sql", f"CREATE DATABASE IF NOT EXISTS {site.database}; USE {site.database}; {HITS}")
    return site


def test_a_table_made_from_a_transform(analyst):
    rows = analyst.table(
        f"""{analyst.adding("number.py", NUMBERING)}
        CREATE TABLE numbered AS
        SELECT TRANSFORM (visitor, path) USING '{sys.executable} number.py'
          AS (visitor STRING, step INT, path STRING, seen STRING)
        FROM {SORTED};
        SELECT * FROM numbered ORDER BY visitor, step"""
    )
    assert rows == NUMBERED


def test_from_first_and_columns_without_brackets_which_are_text(analyst):
    rows = analyst.table(
        f"""{analyst.adding("number.py", NUMBERING)}
        FROM {SORTED}
        SELECT TRANSFORM (visitor, path) USING '{sys.executable} number.py' AS visitor, step, path, seen"""
    )
    assert sorted(rows) == [(visitor, str(step), *rest) for visitor, step, *rest in NUMBERED]


def test_each_transform_runs_after_those_that_it_reads(site):
    def through(script, source):
        return f"SELECT TRANSFORM (word) USING 'sed s/$/{script}/' AS (word STRING) FROM {source}"

    last = through("d", f"({through('c', 'two')}) AS three")
    query = f"WITH one AS ({through('a', '(SELECT 0 AS word) t')}), two AS ({through('b', 'one')}) {last}"
    assert site.values(query) == [("0abcd",)]


def test_a_script_may_open_its_output_for_each_row(site):
    script = site.write("each.sh", 'while read -r row; do echo "$row" > /dev/stdout; done')
    rows = "(SELECT EXPLODE(ARRAY(1, 2, 3)) AS n) AS t"
    assert site.values(f"SELECT TRANSFORM (n) USING 'sh {script}' AS (n INT) FROM {rows}") == [(1,), (2,), (3,)]


def test_an_array_can_be_sent_beside_text(site):
    form = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ';' NULL DEFINED AS ''"
    query = f"SELECT TRANSFORM ('a', NULL, ARRAY(1)) {form} USING 'cut -d; -f1,2' AS (line STRING) FROM (SELECT 1) AS t"
    assert site.values(query) == [("a;",)]


def test_a_failing_script_fails_the_statement(analyst):
    added = analyst.adding("fail.py", "import sys; sys.stdin.read(); sys.exit('no such visitor')")
    done = analyst.sql(f"{added} SELECT TRANSFORM (path) USING '{sys.executable} fail.py' AS (p) FROM hits", code=1)
    assert "script" in done.stderr
    assert analyst.hive or "no such visitor" in done.stderr  # Hive keeps a script's messages in its own log


def test_a_view_keeps_its_meaning_until_it_is_dropped(analyst):
    analyst.sql(
        "CREATE VIEW halves AS SELECT moment DIV 2 AS half, 'a' 'b' AS ab, 100.0 * moment / 3 AS share"
        " FROM hits WHERE moment > 2"
    )
    assert analyst.table("SELECT * FROM halves") == [(1, "ab", 100)]
    assert analyst.table("SHOW VIEWS").count(("halves",)) == 1
    assert ("halves",) not in analyst.table("DROP VIEW halves; SHOW TABLES")


def test_overwriting_with_no_rows_clears_a_static_partition_and_no_dynamic_one(analyst):
    rows = analyst.table(
        """
        SET hive.exec.dynamic.partition.mode=nonstrict;
        CREATE TABLE kept (moment INT COMMENT 'When') PARTITIONED BY (visitor STRING) STORED AS PARQUET;
        FROM hits INSERT OVERWRITE TABLE kept PARTITION (visitor) SELECT moment, visitor WHERE moment > 1;
        INSERT INTO TABLE kept PARTITION (visitor = 'ann') VALUES (7);
        INSERT OVERWRITE TABLE kept PARTITION (visitor) SELECT moment, visitor FROM hits WHERE moment > 9;
        INSERT OVERWRITE TABLE kept PARTITION (visitor = 'bob') SELECT moment FROM hits WHERE moment > 9;
        SELECT * FROM kept
        """
    )
    assert sorted(rows) == [(3, "ann"), (7, "ann")]
    assert analyst.table("SHOW PARTITIONS kept")[0] == ("visitor=ann",)
    assert analyst.table("DESCRIBE kept")[:2] == [("moment", "int", "When"), ("visitor", "string", "")]


def test_an_insert_converts_as_cast_does(analyst):
    rows = analyst.table(
        """
        CREATE TABLE converted (half INT, digits INT, flag STRING) STORED AS PARQUET;
        INSERT INTO TABLE converted SELECT 7 / 2, 'x', TRUE;
        SELECT * FROM converted
        """
    )
    assert rows == [(3, None, "TRUE")]


def test_json_has_the_same_names_and_types_on_both_engines(analyst):
    query = """
        SELECT SUM(moment) AS Total, AVG(moment), AVG(IF(moment > 2, 1.0, 0.0)) / 3 AS share, SUM(0.5) AS whole,
          MIN(path IS NULL) AS flag, DATE '2024-03-01' AS on_day, TIMESTAMP '2024-03-01 10:00:00' AS at_time
        FROM hits"""
    assert analyst.sql(query, "--format", "json").stdout == (
        '[\n{"total": 6, "_c1": 2.0, "share": 0.083333, "whole": 2, "flag": false,'
        ' "on_day": "2024-03-01", "at_time": "2024-03-01 10:00:00"}\n]\n'
    )


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("SELECT vistor FROM hits", "vistor"),
        ("SELECT * FROM nowhere", "nowhere"),
        ("SELECT nothing(path) FROM hits", "nothing"),
        ("SELEC 1", "SELEC"),
        ("SELECT path FROM hits WHERE", "line 1"),
        ("SELECT path, COUNT(*) FROM hits", "GROUP BY"),
        ("SELECT '${hivevar:day}'", "--hivevar day=VALUE"),
    ],
)
def test_a_wrong_query_is_one_line_and_exit_code_2(analyst, query, named):
    done = analyst.sql(query, code=2)
    (line,) = done.stderr.splitlines()
    assert line.startswith("error: ")
    assert named in line
    assert not done.stdout


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("DROP VIEW hits", "hits is not a view"),
        ("DROP TABLE dw_visit", "part of the warehouse"),
        ("CREATE TABLE empty", "columns with their types"),
        ("CREATE VIEW v AS SELECT 1; CREATE OR REPLACE VIEW v AS SELECT * FROM v", "would read itself"),
        ("CREATE TABLE elsewhere (n INT) LOCATION 'folder'", "LOCATION"),
        ("DELETE FROM hits", "does not run: DELETE"),
    ],
)
def test_a_refused_statement_harms_no_table(site, statement, said):
    assert said in site.run("sql", f"{HITS}; {statement}", code=2).stderr
    assert site.values("SELECT COUNT(*) FROM hits") == [(4,)]


def test_a_misspelt_column_is_given_its_nearest_names(site):
    assert "Nearest: visitor." in site.run("sql", f"{HITS}; SELECT vistor FROM hits", code=2).stderr


def test_a_script_from_a_file_or_stdin_with_variables(site):
    script = "-- the first; query\nSET hivevar:b=2; SELECT 0; SELECT ${hivevar:a} + ${hivevar:b} AS c, ';' AS d;"
    options = ["--hivevar", "a=1", "--format", "json"]
    assert json.loads(site.run("sql", "-f", site.write("q.hql", script), *options).stdout) == [{"c": 3, "d": ";"}]
    assert json.loads(site.run("sql", "-f", "-", *options, input=script).stdout) == [{"c": 3, "d": ";"}]


def test_the_formats(site):
    query = "SELECT 'é' AS name, 12 AS n, TRUE AS b UNION ALL SELECT NULL, -3, FALSE ORDER BY n DESC"
    assert site.run("sql", query).stdout.splitlines() == [
        "name   n  b",
        "----  --  -----",
        "é     12  true",
        "NULL  -3  false",
    ]
    assert site.run("sql", query, "--format", "csv").stdout == "name,n,b\né,12,true\n,-3,false\n"
    assert site.rows("SELECT 1 AS n WHERE FALSE") == []


def test_hostile_text_is_spelled_out_in_a_table(site):
    lines = site.run("sql", HOSTILE_QUERY).stdout.splitlines()[2:]
    assert lines == [ascii(text)[1:-1] for text in HOSTILE]


def test_hostile_text_is_no_formula_in_csv(site):
    output = site.run("sql", HOSTILE_QUERY, "--format", "csv").stdout
    cells = [cell for (cell,) in csv.reader(io.StringIO(output))][1:]
    assert cells[1:6] == ["'=HYPERLINK(1)", "' +1", "'-2", "'@a", 'a,"b"\\r\\nc']
    assert output.replace("\n", "").isprintable()


def test_hostile_text_is_exact_in_json(site):
    output = site.run("sql", HOSTILE_QUERY, "--format", "json").stdout
    assert [row["said"] for row in json.loads(output)] == HOSTILE
    assert output.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("SELECT count_if(moment > 1) FROM hits", "Hive has no count_if. Write SUM(IF(condition, 1, 0))."),
        ("SELECT MEDIAN(moment) FROM hits", "Write PERCENTILE(n, 0.5)"),
        ("SELECT * FROM hits WHERE path ILIKE '/A'", "Write LOWER(text) LIKE"),
        ("SELECT upper(path) AS loud, count(*) FROM hits GROUP BY loud", "the alias loud in GROUP BY. Repeat"),
    ],
)
def test_another_dialects_idiom_gets_the_hive_spelling(analyst, query, hint):
    assert hint in analyst.sql(query, code=2).stderr


def test_a_hint_is_not_for_text_or_for_an_alias_that_is_a_column_too(analyst):
    said = analyst.sql("SELECT lower(path) AS path, 'median(x) ilike', nope FROM hits GROUP BY path", code=2).stderr
    assert "Write" not in said
    assert "Repeat" not in said


@pytest.mark.slow
def test_the_prompt_completes_remembers_and_survives_a_mistake(site):
    def typing(*exchanges):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "XDG_STATE_HOME": str(site.folder), "TERM": "xterm"}
        with subprocess.Popen(
            site.command("sql"), stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        ) as child:
            try:
                for keys, expected in (("", "hql> "), *exchanges):
                    os.write(ours, keys.encode())
                    seen = ""
                    while expected not in seen or not seen.endswith("> "):
                        assert select.select([ours], [], [], 60)[0], seen
                        seen += os.read(ours, 4096).decode()
                os.write(ours, b"\x04")
                assert child.wait(60) == 0
            finally:
                child.kill()
                os.close(ours)
                os.close(theirs)

    typing(
        ("SET hivevar:n=40;\n", "hql> "),
        ("SELECT median(1);\n", "PERCENTILE"),
        ("SELECT ${hivevar:n} +\n", "  -> "),
        ("2;\n", "42"),
        ("SELECT months_betw\t'2024-03-01', '2020-01-01');\n", "50.0"),
    )
    typing(("\x1b[A\n", "50.0"))
