"""Pictures of the results, and the HTML report."""

from cardiacmr.report.page import render_report

__all__ = ["render_report"]
