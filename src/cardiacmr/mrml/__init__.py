"""The Slicer scene to values and back, and the two modules' logic. Imports `slicer`, never Qt.

`logic.CineLogic` and `logic.ScarLogic` are the way in. Outside the application, call `core.start_scene` first.
"""

TASK = "CardiacMR.task"
"""The attribute that marks a case's node, and names its task."""
