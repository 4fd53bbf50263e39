"""The fingerprint of the rules, which decides whether an upgrade rebuilds the open days."""

import ast
import io
import shutil
import tokenize

import pytest

from clickcomb.warehouse import bundle


def words(text):
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return [token for token in tokens if token.string.strip() and token.type != tokenize.COMMENT]


def test_only_comments_and_docstrings_are_left_out():
    for path in bundle.TRANSFORMS.rglob("*.py"):
        nodes = ast.walk(ast.parse(text := path.read_text()))
        owners = (node for node in nodes if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef))
        docstrings = {owner.body[0].lineno for owner in owners if ast.get_docstring(owner)}
        code = [word.string for word in words(text) if word.start[0] not in docstrings]
        assert [word.string for word in words(bundle.without_comments(path.name, text))] == code, path


@pytest.mark.parametrize(
    ("file", "added", "is_new"),
    [
        ("transforms/weblog/rows.py", "\n# a comment, with 'a quote\n", False),
        ("transforms/weblog/rows.py", 'MARK = "# no comment"\n', True),
        ("daily/01_clean.hql", "\n-- a comment\n", False),
        ("daily/01_clean.hql", "SET a=b;\n", True),
    ],
)
def test_a_comment_rebuilds_nothing(tmp_path, monkeypatch, file, added, is_new):
    before = bundle.rules_fingerprint()
    for name, folder in (("TRANSFORMS", "transforms"), ("STAGES", "daily")):
        monkeypatch.setattr(bundle, name, shutil.copytree(getattr(bundle, name), tmp_path / folder))
    monkeypatch.setattr(bundle, "_sources", bundle._sources.__wrapped__)
    (tmp_path / file).write_text((tmp_path / file).read_text() + added)
    assert (bundle.rules_fingerprint() != before) == is_new
