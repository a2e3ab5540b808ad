"""Results as the named rows that the report, CSV files, the terminal and Slicer all show."""

from dataclasses import dataclass

from cardiacmr.measure.conventions import SEGMENT_NAMES
from cardiacmr.study import Results

NOT_MEASURED = "n/a"


def _ventricle(side: str) -> list[tuple[str, str, str, int]]:
    return [
        (f"{side.lower()}_edv_ml", f"{side} end-diastolic volume", "mL", 0),
        (f"{side.lower()}_esv_ml", f"{side} end-systolic volume", "mL", 0),
        (f"{side.lower()}_sv_ml", f"{side} stroke volume", "mL", 0),
        (f"{side.lower()}_ef_percent", f"{side} ejection fraction", "%", 0),
        (f"{side.lower()}_cardiac_output_l_per_min", f"{side} cardiac output", "L/min", 1),
    ]


_BODY = [("height_cm", "Height", "cm", 0), ("weight_kg", "Weight", "kg", 0), ("bsa_m2", "Body surface area", "m²", 2)]
_ROWS = {
    "cine": {
        "Left ventricle": [
            *_ventricle("LV"),
            ("lv_mass_g", "LV mass", "g", 0),
            ("papillary_mass_g", "Papillary muscle and trabeculae", "g", 0),
            ("wall_thickness_max_mm", "Thickest basal or mid wall", "mm", 1),
            ("lv_peak_ejection_rate_ml_per_s", "Peak ejection rate", "mL/s", 0),
            ("lv_peak_filling_rate_ml_per_s", "Peak filling rate", "mL/s", 0),
        ],
        "Right ventricle": _ventricle("RV"),
        "Patient": [("heart_rate_per_min", "Heart rate", "/min", 0), *_BODY],
    },
    "scar": {
        "Scar": [
            ("scar_mass_g", "Scar mass", "g", 1),
            ("scar_percent", "Scar share of myocardium", "%", 1),
            ("mvo_mass_g", "MVO mass", "g", 1),
            ("mvo_percent", "MVO share of myocardium", "%", 1),
            ("grey_zone_mass_g", "Grey-zone mass", "g", 1),
            ("grey_zone_percent", "Grey-zone share of myocardium", "%", 1),
            ("transmurality_mean_percent", "Mean transmurality of the scar", "%", 0),
            ("segments_over_half_count", "Segments over 50% transmural", "of 16", 0),
        ],
        "Left ventricle": [("lv_mass_g", "LV mass", "g", 0), ("lv_cavity_ml", "LV cavity volume", "mL", 0)],
        "Patient": _BODY,
    },
}
_SEGMENT_COLUMNS = {
    "cine": [
        ("segment_thickness_ed_mm", "Wall at ED", "mm", 1),
        ("segment_thickness_es_mm", "Wall at ES", "mm", 1),
        ("segment_thickening_percent", "Thickening", "%", 0),
    ],
    "scar": [("segment_scar_percent", "Scar", "%", 1), ("segment_transmurality_percent", "Transmurality", "%", 1)],
}
_SLICE_COLUMNS = [
    ("slice_lv_mass_g", "Myocardium", "g", 1),
    ("slice_scar_mass_g", "Scar", "g", 1),
    ("slice_scar_percent", "Scar", "%", 1),
    ("slice_mvo_mass_g", "MVO", "g", 1),
    ("slice_grey_zone_mass_g", "Grey zone", "g", 1),
]


def shown(value: float | None, decimals: int) -> str:
    """A number at the precision that it deserves."""
    return NOT_MEASURED if value is None else f"{value:z.{decimals}f}"


@dataclass(frozen=True)
class Row:
    """One measurement. `value` is None where it cannot be measured, and `indexed` where there is no value per body area."""

    key: str
    name: str
    value: float | None
    unit: str
    indexed: float | None
    indexed_unit: str
    group: str
    decimals: int

    @property
    def text(self) -> str:
        return shown(self.value, self.decimals)

    @property
    def indexed_text(self) -> str:
        return "" if self.indexed is None else shown(self.indexed, self.decimals)


@dataclass(frozen=True)
class Column:
    """One measurement of every segment or slice."""

    key: str
    name: str
    unit: str
    values: list[float | None]
    decimals: int

    @property
    def texts(self) -> list[str]:
        return [shown(value, self.decimals) for value in self.values]


def rows_of(results: Results) -> list[Row]:
    """Every single-number measurement of the task, in reading order, whether measured or not."""
    return [
        Row(key, name, results[key], unit, results.get(per_m2), f"{unit}/m²" if per_m2 in results else "", group, decimals)
        for group, rows in _ROWS[results["task"]].items()
        for key, name, unit, decimals in rows
        for per_m2 in [f"{key}_per_m2"]
    ]


def segment_columns(results: Results) -> list[Column]:
    """The per-segment values that were measured, each in the order of `SEGMENT_LABELS`."""
    return _columns(results, _SEGMENT_COLUMNS[results["task"]])


def slice_columns(results: Results) -> list[Column]:
    """The per-slice values of a scar analysis, in the order of the stack."""
    return _columns(results, _SLICE_COLUMNS)


SEGMENT_LABELS = tuple(f"{number} {name}" for number, name in enumerate(SEGMENT_NAMES, start=1))


def _columns(results: Results, columns: list[tuple[str, str, str, int]]) -> list[Column]:
    return [Column(key, name, unit, results[key], decimals) for key, name, unit, decimals in columns if results.get(key)]
