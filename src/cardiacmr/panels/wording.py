"""The package's messages in Slicer's terms: the panels' controls in place of the command line's options."""

import re

from cardiacmr.options import CINE_METHODS, SCAR_METHODS
from cardiacmr.results.warnings import worded_for_slicer

_SETTINGS = "under Method and settings"
CONTROLS = {
    "--anonymous": "Anonymous under Export",
    "--contours": "Myocardium under Study",
    "--export": "the tick boxes under Export",
    "--height": f"Height {_SETTINGS}",
    "--label-map": "segments called Endocardium and Epicardium",
    "--method": f"Method {_SETTINGS}",
    "--out": "the folder of Export…",
    "--overwrite": "Export…",
    "--remote": "Place beside Remote",
    "--rv-insertion": "Place beside RV insertion",
    "--seed": "Place beside LV seed",
    "--series": "the list under Study",
    "--set": f"the parameters {_SETTINGS}",
    "--threshold": "Threshold under Check and correct",
    "--weight": f"Weight {_SETTINGS}",
}
_COMMANDS = {"with 'cine'": "in Cardiac Function", "with 'scar'": "in Cardiac Scar"}
_METHODS = "|".join({*CINE_METHODS, *SCAR_METHODS})
OPTION = re.compile(rf"(?<![^\s(])(--[a-z][a-z-]*)((?: [A-Z]+\b)*)((?<=--set) \w+=\w+|(?<=--method) (?:{_METHODS})\b)?")
"""An option, its placeholders, and a setting. One inside quotes or a word belongs to a file's name."""


def in_slicers_words(text: str) -> str:
    text = worded_for_slicer(text)
    for command, module in _COMMANDS.items():
        text = text.replace(command, module)
    return OPTION.sub(_control, text)


def _control(option: re.Match[str]) -> str:
    flag, _, setting = option.groups()
    if flag not in CONTROLS:
        return option[0]
    return f"{setting.strip()} {_SETTINGS}" if setting else CONTROLS[flag]
