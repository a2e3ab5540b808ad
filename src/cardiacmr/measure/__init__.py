"""Labels to numbers. Nothing here knows a method: a corrected segmentation is measured like any other."""

from cardiacmr.measure.checks import check_options
from cardiacmr.measure.cine import measure_cine
from cardiacmr.measure.scar import measure_scar
from cardiacmr.measure.tracking import track_valve_points

__all__ = ["check_options", "measure_cine", "measure_scar", "track_valve_points"]
