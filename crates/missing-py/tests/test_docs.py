import doctest
import re
import shutil
from importlib import import_module

import pytest

import missing


@pytest.mark.filterwarnings("ignore::missing.MissingWarning")
@pytest.mark.parametrize("with_spark", [False, True])
def test_the_examples_of_the_manual(root, tmp_path, monkeypatch, request, with_spark):
    """The blocks of a page run in order. Those that need Java run apart, so that only they are skipped without it."""
    shutil.copytree(root / "fixtures", tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    count = 0
    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        names = {"spark": request.getfixturevalue("spark")} if with_spark else {}
        for block in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
            if ("spark." in block) == with_spark:
                exec(compile(block, page, "exec"), names)
                count += 1
    assert count > 0


@pytest.mark.parametrize("module", ["_filling", "_imputer", "_classifier"])
def test_the_examples_in_docstrings(module):
    failed, attempted = doctest.testmod(import_module(f"missing.{module}"))
    assert (failed, attempted > 0) == (0, True)


def test_every_public_name_is_there_and_documented():
    assert all(getattr(missing, name).__doc__ for name in missing.__all__)


def test_impute_lists_every_method_and_option(command):
    methods = re.findall(r"^ +- ([a-z-]+): ", command("impute", "--help"), re.MULTILINE)
    assert "knn" in methods
    assert [name for name in methods if f"`{name}`" not in missing.impute.__doc__] == []
