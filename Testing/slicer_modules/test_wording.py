"""What the panels say: controls in place of options, and warnings by their level."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest

import cardiacmr
from cardiacmr.panels.wording import CONTROLS, OPTION, in_slicers_words
from cardiacmr.results.warnings import declared_warnings
from cardiacmr.study import Notice

from .steps import with_labels

NEVER_IN_A_PANEL = {"cli", "cohort", "evaluate", "job.py", "panels"}


def test_every_option_that_a_message_can_mention_has_a_control():
    package, mentioned = Path(cardiacmr.__file__).parent, set()
    for path in package.rglob("*.py"):
        if path.relative_to(package).parts[0] not in NEVER_IN_A_PANEL and path.parent.name != "warnings":  # checked below
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
            mentioned |= {found[0] for text in texts if isinstance(text, str) for found in OPTION.findall(text)}
    assert "--series" in mentioned
    assert mentioned - CONTROLS.keys() == set()
    assert [kind.code for kind in declared_warnings() if "--" in in_slicers_words(f"{kind.text} {kind.remedy}")] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Give one with --seed I J K.", "Give one with Place beside LV seed."),
        ("Try --set n=3, or stop.", "Try n=3 under Method and settings, or stop."),
        ("Try --method dp.", "Try dp under Method and settings."),
        ("Analyse it with 'scar'.", "Analyse it in Cardiac Scar."),
        ("'a--seed.nii' is empty.", "'a--seed.nii' is empty."),
    ],
)
def test_an_option_becomes_its_control(text, expected):
    assert in_slicers_words(text) == expected


def test_checks_are_listed_and_notes_stand_apart(host, cine_panel, heart):
    notices = Notice("chosen", "One was taken; choose with --series.", level="note"), Notice("odd", "It looks odd.", 2, 1)
    with_labels(cine_panel.logic.add(replace(heart.study, warnings=notices), "Heart"), heart.labels)
    host.settle()
    section = cine_panel.correction
    listed = [section.warnings.item(n).text() for n in range(section.warnings.count)]
    assert [text for text in listed if "odd" in text or "taken" in text] == ["⚠ Slice 3, phase 2: It looks odd."]
    assert "Note: One was taken; choose with the list under Study." in section.notes.text
