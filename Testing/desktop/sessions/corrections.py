"""How long each kind of correction takes until its numbers are drawn, on the studies that `worklist` left."""

import time
from itertools import count

import looks
import numpy as np
import slicer
import user

from cardiacmr.editing.slices import discs_of
from cardiacmr.mrml.display import views
from cardiacmr.panels.desk import desk
from cardiacmr.study import scar_of

ROUNDS = 3


async def run(folder):
    panel = await looks.open_from_list(await user.open_module("CardiacMyoSeg"), "SCD0000101")
    await correct_a_cine(panel, panel.case)
    panel = await looks.open_from_list(panel, "siemens")
    await user.reach(panel.proposal.views)
    await user.click(panel.proposal.button)
    hinges, voxels = panel.case.valves.tools["mitral"], count(0.2, 0.05)  # a new place each time, since tracks are remembered
    await time_each("with long-axis points", panel, {"hinge": lambda: drag(panel, hinges, 2, next(voxels))})
    panel = await looks.open_from_list(panel, "z-infarct")
    await correct_scar(panel, panel.case)


async def correct_a_cine(panel, case):
    def take_out(end):
        discs = discs_of(case.analysis, "lv")
        views.go_to(case.images, index=end(np.flatnonzero(discs.counted[discs.ed]), key=discs.heights.__getitem__))
        return panel.shares["lv"].out_button.click

    def move_a_handle():
        views.go_to(case.images, index=case.images.shape[1] // 2)
        case.edit_contour("endocardium")
        return drag(panel, case.tools.handles.tool, 0, 3)

    def choose_es():
        views.go_to(case.images, phase=case.analysis.results["es_phase"] + 1)
        return panel.phases.set_buttons["es_phase"].click

    await user.reach(panel.contours.widget)
    corrections = {"basal slice": lambda: take_out(max), "apical slice": lambda: take_out(min), "contour": move_a_handle}
    corrections |= {"valve plane": lambda: drag(panel, case.planes.tools["lv"], 2, 0.4), "ES": choose_es}
    await time_each("in a cine", panel, corrections)


async def correct_scar(panel, case):
    def remove_an_island():
        scar = np.argwhere(scar_of(case.analysis.segmentation.labels[0]))
        return lambda: panel.guard(lambda: case.edit_lesion("remove_scar", tuple(scar[len(scar) // 2][::-1].tolist())))

    def set_a_threshold():
        level = float(np.median(case.histogram()[0]))
        return lambda: setattr(panel.threshold.level, "value", level)

    await user.reach(panel.contours.widget)
    await time_each("in late enhancement", panel, {"island": remove_an_island, "threshold": set_a_threshold})


def drag(panel, tool, axis, voxels):
    """The end of a drag of the tool's first point, along one of the stack's axes."""
    place = tool.node.GetNthControlPointPositionWorld(0) + voxels * panel.case.images.voxel_to_world[:3, axis]
    return lambda: tool.node.SetNthControlPointPositionWorld(0, *place)


async def time_each(where, panel, corrections):
    """Each of the `corrections` brings its image up, and gives what to do there. That is undone after each round."""
    with looks.job(f"numbers after a correction {where}, and after undoing it", clicks=0) as seconds:
        for name, prepare in corrections.items():
            times = []
            for _ in range(ROUNDS):
                action = prepare()
                times.append([await seconds_for(panel, each) for each in (action, lambda: panel.guard(lambda: undo(panel)))])
            seconds[name], seconds["undone"] = np.median(times, 0)[0], max(np.median(times, 0)[1], seconds.pop("undone", 0))


def undo(panel):
    panel.case.history.move(-1)


async def seconds_for(panel, action):
    await user.pause()
    await user.until(lambda: not (desk().saving.running or desk().preparing.running), "work in the background to end")
    before, start = panel.case.analysis.results, time.monotonic()
    action()
    while panel.case.analysis.results == before:
        assert time.monotonic() < start + user.PATIENCE_S, "the numbers did not change"
        slicer.app.processEvents()
    slicer.app.processEvents()  # draws them
    seconds = time.monotonic() - start
    await user.until(lambda: not panel.case.has_outdated_surfaces, "the surfaces")
    return seconds
