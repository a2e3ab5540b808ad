"""The names, colours and codes of the segments, for Slicer, the report and every export."""

from dataclasses import dataclass

from cardiacmr.results.quantity import PRIVATE_SCHEME, Code
from cardiacmr.study import Label

STRUCTURE = Code("123037004", "SCT", "Anatomical Structure")
TISSUE = Code("85756007", "SCT", "Tissue")
LEFT_VENTRICLE = Code("87878005", "SCT", "Left ventricle")
RIGHT_VENTRICLE = Code("53085002", "SCT", "Right ventricle")
MYOCARDIUM = Code("49848007", "SCT", "Left ventricle myocardium")
SCAR = Code("12402003", "SCT", "Scar tissue")
MVO = Code("MVO", PRIVATE_SCHEME, "Microvascular obstruction")


@dataclass(frozen=True)
class Segment:
    """One label's identity. `id` is safe in file names, and `colour` is RGB from 0 to 1."""

    label: Label
    id: str
    name: str
    colour: tuple[float, float, float]
    category: Code
    type: Code

    @property
    def terminology(self) -> str:
        """The entry as `vtkSegment.SetTerminology` takes it."""
        context = "Segmentation category and type - DICOM master list"
        return f"{context}~{self.category}~{self.type}~^^~Anatomic codes - DICOM master list~^^~^^"


SEGMENTS = {
    segment.label: segment
    for segment in (
        Segment(Label.CAVITY, "lv_cavity", "LV cavity", (0.90, 0.29, 0.24), STRUCTURE, LEFT_VENTRICLE),
        Segment(Label.MYOCARDIUM, "myocardium", "Myocardium", (0.18, 0.75, 0.48), STRUCTURE, MYOCARDIUM),
        Segment(Label.SCAR, "scar", "Scar", (1.00, 0.85, 0.15), TISSUE, SCAR),
        Segment(Label.MVO, "mvo", "MVO", (0.72, 0.36, 0.90), TISSUE, MVO),
        Segment(Label.RV, "rv_cavity", "RV cavity", (0.25, 0.60, 0.95), STRUCTURE, RIGHT_VENTRICLE),
    )
}
