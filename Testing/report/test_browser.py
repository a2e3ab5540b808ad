"""The report as headless Chromium lays it out and prints it."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from html import escape, unescape

import pytest
from report.analyses import analysis_of

from cardiacmr.report import render_report
from cardiacmr.study import Notice

MARKUP = '</style></dd><script>document.title="ran"</script><img src=x> "Ö" & \\'
PROBE = """<script>
onload = () => {
  const pages = [...document.querySelectorAll("iframe")].map(frame => frame.contentDocument);
  document.body.textContent = JSON.stringify(pages.map(page => ({
    text: page.body.innerText,
    title: page.title,
    scripts: page.scripts.length,
    pictures: [...page.images].map(image => image.naturalWidth),
    tiles: [...page.querySelectorAll(".tile svg")].map(tile => tile.getBoundingClientRect().height),
    sources: [...page.querySelectorAll("[src], [href]")].map(node => (node.src || node.getAttribute("href")).slice(0, 5)),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  })));
};
</script>"""


@pytest.fixture
def chromium(tmp_path):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium on PATH")

    def run(page, action):
        path = tmp_path / "page.html"
        path.write_text(page, "utf-8")
        switches = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-pdf-header-footer"]
        command = [program, *switches, f"--user-data-dir={tmp_path / 'profile'}", action, path.as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300).stdout

    return run


@pytest.fixture(params=["cine", "scar"])
def page(request, cine_phantom, lge_phantom):
    made = cine_phantom if request.param == "cine" else lge_phantom
    study = replace(made.study, patient=replace(made.study.patient, name=MARKUP, id=MARKUP))
    found = {"parameters": {MARKUP: MARKUP}, "warnings": (Notice("note", MARKUP),)}
    return render_report(analysis_of(request.param, study, made.labels, found))


def test_the_page_is_self_contained_fits_its_window_and_shows_markup_as_text(chromium, page):
    frames = "".join(f'<iframe width="{width}" srcdoc="{escape(page)}"></iframe>' for width in (420, 1200))
    dump = chromium(f'<!DOCTYPE html><meta charset="utf-8">{PROBE}<body>{frames}', "--dump-dom")
    narrow, wide = json.loads(unescape(re.search("<body>(.*)</body>", dump, re.DOTALL)[1]))
    for seen in (narrow, wide):
        assert seen["text"].count(MARKUP) == 5
        assert seen["title"].startswith("CardiacMR")
        assert (seen["scripts"], seen["overflow"], set(seen["sources"])) == (0, 0, {"data:"})
        assert seen["pictures"][-3:] == [720] * 3
        assert min(seen["tiles"]) > 120


def test_the_page_prints_on_two_sheets_of_a4(chromium, page, tmp_path):
    chromium(page, f"--print-to-pdf={tmp_path / 'report.pdf'}")
    sheets = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", (tmp_path / "report.pdf").read_bytes())
    assert [(round(float(width)), round(float(height))) for width, height in sheets] == [(595, 842)] * 2
