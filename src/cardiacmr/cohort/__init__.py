"""Many studies: resuming, corrections, tables, and runs on this machine or on a Dask cluster."""

from cardiacmr.cohort.run import Cohort, analyse_cohort
from cardiacmr.job import Job

__all__ = ["Cohort", "Job", "analyse_cohort"]
