"""What a worker does with one study."""

import json
from dataclasses import replace
from pathlib import Path

from cardiacmr.cohort.anonymity import without_entry
from cardiacmr.cohort.corrections import correction_in
from cardiacmr.cohort.member import ORIGIN, Member, Standing, digest
from cardiacmr.errors import InputError
from cardiacmr.io.anonymous import anonymised
from cardiacmr.io.output import LABELS
from cardiacmr.io.staging import claimed
from cardiacmr.job import Job, choices_in
from cardiacmr.study import Study
from cardiacmr.version import __version__


def analyse_member(member: Member) -> str:
    """Write the study's results, and return why not where it cannot. Nothing about one study may stop the others."""
    try:
        if member.version != __version__:
            raise InputError(f"A worker has cardiacmr {__version__}. Install {member.version} on every machine.")
        if member.folder.is_dir():
            with claimed(member.folder):  # puts back what a killed run had moved aside
                standing = member.standing()
        else:
            standing = Standing.NOTHING
        if not standing.holds:  # it does where a worker died between writing and answering
            _analyse(member, overwrite=member.overwrite or standing is Standing.CORRECTED)
    except (InputError, OSError) as error:
        if member.job.anonymous:
            return without_entry(str(error), member.entry)
        return str(error).replace(str(member.entry), member.entry.name).replace(str(member.folder), member.folder.name)
    except Exception as error:  # noqa: BLE001
        return f"An unexpected {type(error).__name__} ended the analysis. Run this study alone to see where."
    return ""


def _analyse(member: Member, *, overwrite: bool) -> None:
    origin, inputs = member.origin(), [member.entry]
    if member.is_corrected():
        correction = correction_in(member)
        job, choices = correction.job, correction.choices
        analysis = job.measure(_with_sex(correction.study, member), correction.segmentation)
        inputs.append(member.folder / LABELS)
    else:
        job, choices = _with_contours(member.job, member.entry), choices_in(type(member.job.options)())
        analysis = job.analyse(_with_sex(job.read([member.entry]), member))
    analysis = anonymised(analysis) if job.anonymous else analysis
    origin |= {"results": digest(analysis.results), "sex": member.line.sex if job.anonymous else analysis.study.patient.sex}
    files = {ORIGIN: json.dumps(origin).encode()}
    job.write(analysis, member.folder, overwrite=overwrite, inputs=inputs, choices=choices, extra_files=files)


def _with_contours(job: Job, entry: Path) -> Job:
    if not job.contours:
        return job
    found = list(entry.glob(str(job.contours)))
    if len(found) != 1:
        raise InputError(f"The pattern of --contours matches {len(found)} files in this study. It must match one.")
    return replace(job, contours=found[0])


def _with_sex(study: Study, member: Member) -> Study:
    return replace(study, patient=replace(study.patient, sex=member.line.sex or study.patient.sex))
