"""Runs the manual's commands and Python as they stand, and follows its links and flags."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import command
from nephoscope._process import DECLARATIONS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These download frames, crates or Python packages.
NEEDS_DOWNLOAD = re.compile(r"^(scripts/|cargo |pip |python (benches|tests)/|.*nephoscope fetch ).*$", re.MULTILINE)
FLAGS_OF_OTHERS = {"--locked", "--path", "--git", "--no-default-features", "--release", "--open", "--bench", "--workspace"}
FLAGS_OF_OTHERS |= {"--array", "--gpus", "--cpu-only", "--large", "--no-deps", "--target"}


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL))


def provide_sample(sample, code):
    if not re.search(r"nephoscope[ .]sample", code):
        shutil.copytree(sample, "sample")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if NEEDS_DOWNLOAD.sub("", blocks(page, "sh")).strip()], ids=lambda page: page.name
)
def test_commands(page, sample, monkeypatch):
    script = NEEDS_DOWNLOAD.sub("", blocks(page, "sh"))
    provide_sample(sample, script)
    monkeypatch.setenv("SLURM_ARRAY_TASK_ID", "1")
    monkeypatch.setenv("SLURM_ARRAY_TASK_COUNT", "2")
    done = subprocess.run(["bash", "-euxo", "pipefail", "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "has no effect" not in done.stderr and "vectors passed" not in done.stderr and "no vector" not in done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python(page, sample):
    provide_sample(sample, blocks(page, "python"))
    exec(blocks(page, "python"), {"__name__": "__main__"})


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def test_every_flag_exists():
    helps = command("--help").stdout + "".join(command(it["name"], "--help").stdout for it in DECLARATIONS["commands"])
    flags = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
    named = {flag for page in PAGES for flag in flags.findall(page.read_text())}
    benchmarks = "".join((ROOT / "benches" / name).read_text() for name in ("marks.py", "edges.py"))
    of_benchmark = set(re.findall(r'add_argument\("(--[a-z-]+)"', benchmarks))
    unknown = named - set(flags.findall(helps)) - of_benchmark - FLAGS_OF_OTHERS
    assert len(named) > 100 and not unknown, unknown
