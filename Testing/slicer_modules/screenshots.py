"""Makes the documentation's pictures: the real panels, slice view and 3D view, side by side in the test host.

python -m Testing.slicer_modules.screenshots SUNNYBROOK_DICOM_STUDY
"""

import os
import sys
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtGui import QImage

from cardiacmr.mrml import layout, views
from cardiacmr.mrml.mouse import voxels_in
from cardiacmr.mrml.opening import Stack
from cardiacmr.mrml.segments import ENDO
from cardiacmr.phantom import examination_phantom

from .slicer_host.application import Host
from .slicer_host.viewers import SliceView, ThreeDView

ROOT = Path(__file__).parents[2]
GREY, GAP, PANEL_WIDTH = (239, 239, 239), 6, 440


def panel_columns(host, widget, split_at):
    """The panel in two columns, cut above a section."""
    window = widget.parent.window.real
    for _ in range(3):  # wrapped labels take their height from the width
        window.resize(PANEL_WIDTH, window.heightForWidth(PANEL_WIDTH))
        host.settle()
    picture, cut = ImageQt.fromqpixmap(window.grab()).convert("RGB"), split_at.real.parentWidget().y() - GAP
    return picture.crop((0, 0, picture.width, cut)), picture.crop((0, cut, picture.width, picture.height))


def joined(pictures, *, across=True):
    along, other = (0, 1) if across else (1, 0)
    size = {along: sum(each.size[along] + GAP for each in pictures) - GAP, other: max(each.size[other] for each in pictures)}
    canvas, start = Image.new("RGB", (size[0], size[1]), GREY), 0
    for each in pictures:
        canvas.paste(each, (start, 0) if across else (0, start))
        start += each.size[along] + GAP
    return canvas


def save(picture, name):
    (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
    picture.save(ROOT / name, optimize=True)


def shot(view):
    return Image.fromarray(view.picture())


def examination_views(host, red, solid):
    """The cardiac layout's views, but for the chart."""
    beside, long_axes = (
        SliceView(layout.PARTNER_VIEW, (450, 450)),
        [SliceView(name, (460, 340)) for name in layout.LONG_AXIS_VIEWS],
    )
    panel, (cine, lge) = host.select("CardiacMyoSeg").panel, examination_phantom()
    stacks = {"cine": Stack(cine.study, None, [view.study for view in cine.long_axis]), "scar": Stack(lge.study)}
    case = panel.logic.add_stacks(stacks, "Phantom")
    case.analyse()
    case.partner.analyse()
    case.set_beating(True)
    host.settle()
    host.click(panel.valves["lv"].place_button)
    for hinge in cine.long_axis[0].mitral_mm[case.images.phase]:
        long_axes[0].click(hinge * (-1, -1, 1))
        host.settle()
    rows = joined([shot(red), shot(beside), shot(solid).crop((40, 0, 520, 450))]), joined([shot(view) for view in long_axes])
    for view in (beside, *long_axes):
        view.close()
    return joined(rows, across=False)


def main(study):
    host = Host()
    for name in ("CardiacMyoSeg", "CardiacScarQuant"):
        host.load_module(ROOT / name / f"{name}.py")
    red, solid = SliceView(size=(450, 450)), ThreeDView((560, 450))
    solid.node.SetBackgroundColor(0.11, 0.14, 0.19)
    solid.node.SetBackgroundColor2(0.11, 0.14, 0.19)

    widget = host.select("CardiacMyoSeg")
    panel = widget.panel
    case = panel.logic.load(study)
    host.settle()
    host.click(panel.method.analyse_button)
    hearts, ed, index = shot(solid), case.images.phase, views.slice_on_show(case.images)
    case.exclude_slice("base")
    host.settle()
    host.click(panel.correction.sheet.button(ed, index))
    host.click(panel.contours.buttons[ENDO])
    handles, diastole = case.images.world_at(voxels_in(case.handles.tool.node, case.images)), shot(red)
    inwards = handles.mean(0) - handles[3]
    red.drag(handles[3], handles[3] + 5 * inwards / np.linalg.norm(inwards), host.settle)
    dragged = shot(red)
    host.keys(host.viewport, "Right")
    save(joined([diastole, dragged, shot(red)]), "docs/images/slicer-cine-views.png")
    host.keys(host.viewport, "Left")
    cine_views = joined([diastole, dragged, hearts])
    controls, results = panel_columns(host, widget, panel.results.table)
    save(joined([controls, results]), "docs/images/slicer-cine-panel.png")

    widget = host.select("CardiacScarQuant")
    panel = widget.panel
    host.click(panel.study.demo_button)
    host.choose(panel.method.method, "bayes")
    host.click(panel.method.analyse_button)
    host.click(panel.methods.compare_button)
    segments, ventricle = shot(red), shot(solid)
    host.click(panel.methods.overlay_button)
    scar_views = joined([segments, shot(red), ventricle])
    save(scar_views, "docs/images/slicer-scar-views.png")
    save(joined(panel_columns(host, widget, panel.results.table)), "docs/images/slicer-scar-panel.png")

    save(examination_views(host, red, solid), "docs/images/slicer-cine-layout.png")

    shown = joined([cine_views, scar_views], across=False)
    save(joined([controls.crop((0, 0, controls.width, shown.height)), shown]), "Resources/Screenshots/overview.png")
    save(
        ImageQt.fromqimage(QImage(str(ROOT / "CardiacMyoSeg/Resources/Icons/CardiacMyoSeg.svg"))), "Resources/Icons/CardiacMR.png"
    )
    assert not host.errors, host.errors
    host.reset()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
