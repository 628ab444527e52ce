"""Collects each case of configs/cases/ as a test that runs `hlorules check` on it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from hlorules import binary
from hlorules.pytest_settings import settings

CASES_BY_ROOT = pytest.StashKey[dict[Path, list[Any]]]()


def project_root(path: Path) -> Path | None:
    """The root of the project in which this is a case file, if it is one."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return None
    return next((folder.parents[1] for folder in path.parents if folder.parts[-2:] == ("configs", "cases")), None)


def list_cases(config: pytest.Config, root: Path) -> list[Any]:
    known = config.stash.setdefault(CASES_BY_ROOT, {})
    if root not in known:
        listing = binary.output("list", "--format=json", f"--profile={settings(config).profile}", folder=root)
        known[root] = json.loads(listing)["cases"]
    return known[root]


class CaseFile(pytest.File):
    def __init__(self, *, root: Path, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.root = root

    def collect(self) -> Iterator[pytest.Item]:
        try:
            cases = list_cases(self.config, self.root)
        except binary.HlorulesError as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            if self.root / case["file"] == self.path:
                item = CaseItem.from_parent(self, name=case["name"])
                item.extra_keyword_matches.update(case.get("tags", ()))
                yield item


class CaseItem(pytest.Item):
    parent: CaseFile

    def runtest(self) -> None:
        profile, update = settings(self.config)
        command = "update" if update else "check"
        report, text = binary.report(command, f"--profile={profile}", "--", self.name, folder=self.parent.root)
        if report["cases"] and all(case["status"] == "skipped" for case in report["cases"]):
            pytest.skip(report["cases"][0].get("reason", "skipped by its case file"))
        if report["status"] not in ("passed", "updated", "reported"):
            pytest.fail(text, pytrace=False)
        self.add_report_section("call", "hlorules", text)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, binary.HlorulesError | pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"case {self.name}"
