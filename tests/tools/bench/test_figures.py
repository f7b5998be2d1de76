"""The command that writes the figures page. No test imports a benchmark, so it runs as a process."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
PAGE = "Before.\n<!-- {0} -->\nstale\n<!-- /{0} -->\nBetween.\n<!-- speed -->\nkept\n<!-- /speed -->\n"


def figures(*arguments):
    command = [sys.executable, "-m", "footwise_tools.bench.figures", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_section_rewrites_only_its_own_table_and_a_failure_loses_no_other(real_data, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "walks").symlink_to(real_data / "walks")  # 'walls' needs no more, but 'rotation' does
    (page := tmp_path / "page.md").write_text(PAGE.format("walls"))
    done = figures(data, "walls", "rotation", "--sample", 1, "--page", page)
    assert done.returncode == 1 and done.stderr.endswith("so their tables are old: rotation.\n")
    table = re.fullmatch(PAGE.format("walls").replace("stale", "(.*)"), page.read_text(), re.DOTALL)[1]
    assert "these are not the figures" in table and "| Approach frames on course | 60 | none | " in table


def test_the_page_has_one_pair_of_markers_for_every_table():
    sections = "".join(file.read_text() for file in ROOT.glob("tools/footwise_tools/bench/figures/*.py"))
    tables = re.findall(r'(?:FigureTable|score_table)\(\s*"([\w-]+)"', sections)
    page = (ROOT / "docs/figures.md").read_text(encoding="utf-8")
    assert len(tables) > 10
    assert sorted(re.findall(r"(?s)<!-- ([\w-]+) -->.*?<!-- /\1 -->", page)) == sorted(tables)


def test_timing_without_a_yardstick_is_refused_before_anything_runs(tmp_path):
    done = figures(tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and "--yardstick" in done.stderr
