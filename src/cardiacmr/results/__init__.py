"""Every quantity and every warning, each declared once, and the reading of `results.json`."""

from cardiacmr.results.cine import CineResults
from cardiacmr.results.common import StoredNotice
from cardiacmr.results.quantity import Code, Group, Quantity, shown
from cardiacmr.results.scar import ScarResults
from cardiacmr.results.stored import FORMAT_VERSION, read_results
from cardiacmr.results.tasks import Results, as_cine, as_scar, by_key, quantities

__all__ = [
    "FORMAT_VERSION", "CineResults", "Code", "Group", "Quantity", "Results", "ScarResults", "StoredNotice", "as_cine", "as_scar",
    "by_key", "quantities", "read_results", "shown",
]  # fmt: skip
