"""A stand-in for the Slicer application: real Qt widgets and a real scene. Never shipped.

`toolkit` is PythonQt itself where CARDIACMR_PYTHONQT names its library (see ../pythonqt/run). Elsewhere it is PySide6 behind
PythonQt's conventions, and stricter: whatever is not listed in `portable` is an error. On both, so is an exception in a slot.
"""

import os
from importlib import import_module

os.environ["QT_QPA_PLATFORM"] = "offscreen"
toolkit = import_module(".genuine" if os.environ.get("CARDIACMR_PYTHONQT") else ".portable", __name__)
