"""CardiacScarQuant: scar in late gadolinium enhancement."""

# ruff: noqa: PT009 (Slicer runs the self-test with unittest)

import sys
from pathlib import Path
from typing import Any

from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleTest

if (source := Path(__file__).resolve().parents[1] / "src").is_dir():  # once installed, the package lies beside this file
    sys.path.insert(0, str(source))

from cardiacmr.panels import module, selftest


class CardiacScarQuant(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        module.register(
            parent, "scar", "Cardiac Scar", "Open a short-axis LGE stack and click Analyse for infarct size and transmurality."
        )


def __getattr__(name: str) -> type:
    """The logic is made when first asked for, which keeps Slicer's start quick."""
    if name != "CardiacScarQuantLogic":
        raise AttributeError(name)
    return module.logic_class("scar")


class CardiacScarQuantWidget(module.Widget):
    task = "scar"


class CardiacScarQuantTest(selftest.SelfTest, ScriptedLoadableModuleTest):
    def test_the_phantom_is_measured_thresholded_and_saved(self) -> None:
        from cardiacmr.phantom import lge_phantom

        phantom, logic = lge_phantom(), module.logic_class("scar")()
        case = logic.add(phantom.study, "Phantom")
        case.analyse()
        self.assertAlmostEqual(case.current().results["scar_percent"], phantom.scar_percent, delta=5)
        case.change(all_above=True)
        case.set_threshold(float(phantom.study.pixels.min()))
        self.assertAlmostEqual(case.current().results["scar_percent"], 100)
        self.check_saving(logic, "scar_mass_g")

    def test_the_papers_are_reproduced(self) -> None:
        self.reproduce("emidec", "scar")
