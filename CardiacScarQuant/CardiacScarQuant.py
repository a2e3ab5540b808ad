"""CardiacScarQuant: scar in late gadolinium enhancement."""

# ruff: noqa: PT009 (Slicer runs the self-test with unittest)

import sys
from pathlib import Path
from typing import Any

from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleLogic, ScriptedLoadableModuleTest

if (source := Path(__file__).resolve().parents[1] / "src").is_dir():  # once installed, the package lies beside this file
    sys.path.insert(0, str(source))

from cardiacmr.mrml.logic import ScarLogic
from cardiacmr.panels import module, selftest
from cardiacmr.panels.scar import ScarPanel
from cardiacmr.phantom import lge_phantom


class CardiacScarQuant(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        module.describe(
            parent, "Cardiac Scar", "Open a short-axis LGE stack and click Analyse for infarct size and transmurality."
        )
        module.wake_for_saved_scenes("CardiacScarQuant", "scar")


class CardiacScarQuantLogic(ScarLogic, ScriptedLoadableModuleLogic):
    """`process(volume)` returns the case, with the segmentation in `result.segmentation` and the numbers in `table`."""


class CardiacScarQuantWidget(module.Widget):
    logic_class, panel_class = CardiacScarQuantLogic, ScarPanel


class CardiacScarQuantTest(selftest.SelfTest, ScriptedLoadableModuleTest):
    def test_the_phantom_is_measured_thresholded_and_saved(self) -> None:
        phantom, logic = lge_phantom(), CardiacScarQuantLogic()
        case = logic.add(phantom.study, "Phantom")
        case.analyse()
        self.assertAlmostEqual(case.current().results["scar_percent"], phantom.scar_percent, delta=5)
        case.set_threshold(float(phantom.study.pixels.min()))
        self.assertAlmostEqual(case.current().results["scar_percent"], 100)
        self.check_saving(logic, "scar_mass_g")

    def test_the_papers_are_reproduced(self) -> None:
        self.reproduce("emidec", "scar")
