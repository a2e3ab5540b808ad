"""A reader's jobs on a batch of real studies, each within its number of clicks. It ends midway, for `resuming`."""

import csv
import json
from functools import partial
from pathlib import Path

import looks
import numpy as np
import qt
import slicer
import user

from cardiacmr.mrml.display import layout
from cardiacmr.mrml.tools.mouse import voxels_in
from cardiacmr.panels import settings
from cardiacmr.panels.desk import desk
from cardiacmr.study import scar_of


async def run(folder):
    panel = await user.open_module("CardiacMyoSeg")
    await user.click(panel.worklist.open_button)
    await user.answer_file_dialog(folder / "batch")
    await user.until(lambda: desk().entries and not desk().preparing.running, "the list")
    settings.write(settings.READER, "Reader 1")  # it is typed once, and then remembered
    await a_sound_study_is_signed(panel, folder)
    await a_flagged_study_is_corrected_and_signed(panel, folder)
    await a_false_island_is_removed(panel, folder)
    await memory_stays_flat(panel)
    await work_is_left_midway(folder)


async def a_sound_study_is_signed(panel, folder):
    name = next(entry.name for entry in desk().entries if not entry.open_checks)
    with looks.job("open, look, sign and next", clicks=3) as seconds:
        viewport, place = looks.row_of(panel, name)
        seconds["opening"] = await looks.seconds_until(viewport, lambda: panel.step == "Contours", place)
        first = panel.case
        await user.reach(panel.findings.text)
        await user.until(lambda: not desk().preparing.running, "the next study to be prepared")
        seconds["next"] = await looks.seconds_until(panel.signing.button, lambda: panel.logic.case not in (None, first))
    await user.until(lambda: not desk().saving.running, "the results")
    rows = {row["study"]: row for row in csv.DictReader((folder / "batch/cohort.csv").read_text("utf-8-sig").splitlines())}
    assert (rows[name]["review_status"], rows[name]["reader"]) == ("signed", "Reader 1")
    assert "Reader 1" in (folder / "batch" / name / "report.html").read_text("utf-8")


async def a_flagged_study_is_corrected_and_signed(panel, folder):
    await looks.open_from_list(panel, "siemens")
    await looks.assert_steps_fit(panel)
    await user.reach(panel.contours.widget)
    case, checks, before = panel.case, panel.checks.list, panel.case.analysis.results
    with looks.job("move the base, tick its check, call a segment akinetic, sign", clicks=6, drags=1):
        handle = case.images.world_at(voxels_in(case.planes.tools["lv"].node, case.images))[0]
        inwards = (
            case.images.world_at([np.argwhere(case.analysis.segmentation.labels[before["ed_phase"]]).mean(0)[::-1]])[0] - handle
        )
        await user.drag_in(layout.LONG_AXIS_VIEWS[0], handle, handle + 8 * inwards / np.linalg.norm(inwards))
        volumes_ml, phase = case.analysis.results["lv_volumes_ml"], case.images.phase
        assert volumes_ml[phase] < before["lv_volumes_ml"][phase] - 1
        user.take_picture(folder / "base.png")
        for row in range(checks.count):
            await user.click(checks.viewport(), qt.QPoint(9, checks.visualItemRect(checks.item(row)).center().y()))
        await user.click(panel.results.scores.picture, panel.results.scores.point_of(8))
        await user.click(panel.results.scores.buttons["akinetic"])
        await user.click(panel.signing.button)
    await user.until(lambda: not desk().saving.running, "the results")
    assert json.loads((folder / "batch/siemens.zip/cine/results.json").read_bytes())["lv_volumes_ml"] == volumes_ml
    assert "akinesia of the mid anteroseptal" in (folder / "batch/siemens.zip/findings.txt").read_text("utf-8")


async def a_false_island_is_removed(panel, folder):
    panel = await looks.open_from_list(slicer.util.getModuleWidget(slicer.util.selectedModule()).panel, "z-infarct")
    await looks.assert_steps_fit(panel)
    await user.reach(panel.contours.widget)
    case, before = panel.case, scar_of(panel.case.analysis.segmentation.labels[0])
    index = int(before.sum((1, 2)).argmax())
    row, column = np.argwhere(before[index])[before[index].sum() // 2]
    await user.click(panel.correction.sheet.button(0, index))
    with looks.job("remove one island", clicks=2):
        await user.click(panel.lesions.buttons["remove_scar"])
        await user.send("mousemove", *user.in_view(layout.SHORT_AXIS_VIEW, case.images.world_at([column, row, index])[0]))
        await user.until(lambda: "in 1 slice" in panel.lesions.hint.text, "the preview")
        await user.click_in(layout.SHORT_AXIS_VIEW, case.images.world_at([column, row, index])[0])
    assert np.flatnonzero((scar_of(case.analysis.segmentation.labels[0]) != before).any((1, 2))).tolist() == [index]


async def memory_stays_flat(panel, rounds=50):
    sizes, entries = [], desk().entries
    for number in range(rounds):
        panel = slicer.util.getModuleWidget(slicer.util.selectedModule()).panel
        panel.worklist.open(entries[number % len(entries)])
        await user.until(lambda number=number: desk().study.entry.name == entries[number % len(entries)].name, "the study")
        await user.pause(0.1)
        resident_mb = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
        sizes.append((slicer.mrmlScene.GetNumberOfNodes(), resident_mb))
    nodes, resident_mb = np.reshape(sizes, (-1, len(entries), 2)).max(1).T
    print(
        f"Job: {rounds} studies: {resident_mb[1]:.0f} MB after the first {2 * len(entries)}, {resident_mb[-1]:.0f} MB at the end"
    )
    assert nodes[-1] == nodes[1]
    assert resident_mb[-1] < 1.1 * resident_mb[1]


async def work_is_left_midway(folder):
    panel = await looks.open_from_list(slicer.util.getModuleWidget(slicer.util.selectedModule()).panel, "SCD0000401")
    user.take_picture(folder / "contours.png")
    for end in ("base", "apex"):
        panel.guard(partial(panel.case.exclude_slice, end))
    await user.settle()
    await user.click(panel.findings.ticks["aneurysm"])
    await user.click(panel.results.scores.picture, panel.results.scores.point_of(8))
    await user.click(panel.results.scores.buttons["hypokinetic"])
    user.take_picture(folder / "findings.png")
    await user.click(panel.findings.text)
    await user.press("ctrl+End", "Return")
    await user.write("Left midway.")
    left = {"results": panel.case.analysis.results, "text": panel.findings.text.plainText}
    (folder / "midway.json").write_text(json.dumps(left))
