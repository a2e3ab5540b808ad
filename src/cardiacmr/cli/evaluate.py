"""`cardiacmr evaluate`."""

import operator
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from cardiacmr.cli import arguments as shared
from cardiacmr.cli import values
from cardiacmr.cli.terminal import progress_bar
from cardiacmr.cohort.local import DIED, run_locally
from cardiacmr.errors import InputError, Option, Private
from cardiacmr.evaluate.datasets import DataSet, read_cases
from cardiacmr.evaluate.experiments import experiment_section, section_of
from cardiacmr.evaluate.own import score_result
from cardiacmr.evaluate.papers import EXPERIMENTS, Experiment
from cardiacmr.evaluate.section import SUMMARY, TABLE, Section, write_evaluation
from cardiacmr.evaluate.store import CASES, Job, Store, in_turn, slug
from cardiacmr.evaluate.trials import Trial
from cardiacmr.imaging.cores import cores
from cardiacmr.io.folder.manifest import MANIFEST, read_manifest
from cardiacmr.io.folder.staging import locked
from cardiacmr.tasks import TASKS

ALL, BAYES = "all", "bayes"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="ACDC, Sunnybrook or EMIDEC; with --reference, a run's results")
    shared.add_folder(parser)
    add("--split", help="one or more, with commas between them, or `all` (default: test where there is one, else all)")
    what = parser.add_mutually_exclusive_group()
    methods = list(dict.fromkeys(method for kind in TASKS.values() for method in kind.methods))
    what.add_argument("--method", nargs="+", choices=methods, metavar="NAME", help="default: network")
    what.add_argument("--experiment", nargs="+", choices=[*EXPERIMENTS, BAYES, ALL], help="the papers' experiments")
    what.add_argument("--reference", nargs="+", type=Path, metavar="LABELS", help="your own labels, on the grid of the results")
    add("--phases", nargs="+", type=int, metavar="N", help="the phases that the reference holds, where it has not all")
    add("--guided", action="store_true", help="give cine methods a click, and scar methods the myocardium, from the reference")
    add("--second-reader", type=Path, metavar="FOLDER", help="the same cases with another reader's labels, scored like a method")
    add("--jobs", type=values.count, metavar="N", help="cases at a time (default: one per core)")
    shared.add_settings(parser)
    shared.add_label_map(parser)


def run(arguments: Namespace) -> None:
    _check(arguments)
    if arguments.reference:
        scores = score_result(arguments.folders[0], arguments.reference, arguments.phases, shared.label_map_of(arguments))
        sections = [section_of("result", scores)]
    else:
        sections = _data_sections(arguments)
    summary = write_evaluation(arguments.out, sections, _command(arguments))
    print(f"{summary}Each case's scores and the plots are in {arguments.out}")
    if refused := [each for each in sections if each.refusal]:
        raise InputError(Private(refused[0].title), " was not run, and the rest is saved. ", Private(refused[0].refusal))


def _check(arguments: Namespace) -> None:
    out = arguments.out
    if any((out / name).exists() for name in (SUMMARY, TABLE, MANIFEST)) and not arguments.overwrite:
        raise InputError(
            Private(out), " already holds results. Choose another folder, or replace it with ", Option("--overwrite"), "."
        )
    if read_manifest(out).kind not in (None, "evaluation"):
        raise InputError("The output folder holds an analysis. Give the evaluation a folder of its own.")
    if arguments.set and (arguments.reference or arguments.experiment == [BAYES]):
        raise InputError("A finished result and the Bayes experiments take no ", Option("--set"), ". Leave it out.")
    if arguments.guided and (arguments.experiment or arguments.reference):
        raise InputError(Option("--guided"), " goes with ", Option("--method"), " alone. Leave it out.")
    if arguments.reference and len(arguments.folders) > 1:
        raise InputError(Option("--reference"), " scores one folder of results. Give only one.")
    if (arguments.label_map or arguments.phases) and not arguments.reference:
        raise InputError(Option("--label-map"), " and ", Option("--phases"), " need a ", Option("--reference"), " to describe.")
    if arguments.second_reader and (arguments.reference or len(arguments.folders) > 1 or arguments.experiment == [BAYES]):
        raise InputError(Option("--second-reader"), " is scored beside methods on one data set. Give one, or leave it out.")


def _data_sections(arguments: Namespace) -> list[Section]:
    """A part that is refused does not stop the others. Where all are, nothing is written."""
    sections, errors = [], []
    parts = dict(_parts(arguments))
    with locked(arguments.out / CASES), progress_bar(log=True) as progress:
        store = Store(arguments.out / CASES, partial(_in_processes, arguments.jobs or cores()), progress)
        for title, part in parts.items():
            try:
                sections.append(part(store))
            except InputError as error:
                sections.append(Section(title, refusal=str(error)))
                errors.append(error)
    if len(errors) == len(sections):
        raise errors[0]
    return sections


def _parts(arguments: Namespace) -> Iterator[tuple[str, Callable[[Store], Section]]]:
    chosen = [*EXPERIMENTS, BAYES] if ALL in (arguments.experiment or ()) else arguments.experiment or []
    titles: set[str] = set()
    for folder in arguments.folders:
        data = _cases(folder, arguments.split)
        title = " ".join([folder.resolve().name, *sorted({entry.split for entry in data.entries} - {""})])
        title += f" {len(titles) + 1}" * (slug(title) in titles)
        titles.add(slug(title))
        experiments = [EXPERIMENTS[name] for name in chosen if name != BAYES and EXPERIMENTS[name].task == data.task]
        with_bayes = BAYES in chosen and data.task == "scar"
        if not chosen:
            experiments = [
                Experiment(data.task, {name: Trial(name, arguments.guided) for name in arguments.method or ["network"]})
            ]
        if not experiments and not with_bayes:
            raise InputError(
                "No chosen experiment runs on ", Private(data.name), ". scar and bayes need EMIDEC, and the others cine data."
            )
        if experiments:
            second = read_cases(arguments.second_reader) if arguments.second_reader else None
            yield title, partial(experiment_section, title, data, experiments, dict(arguments.set), second)
        if with_bayes:
            from cardiacmr.evaluate.bayes import run_bayes_experiments

            yield f"{title} bayes", partial(run_bayes_experiments, f"{title} bayes", data)


def _cases(folder: Path, split: str | None) -> DataSet:
    if split is None:
        split = "test" if any(entry.split == "test" for entry in read_cases(folder).entries) else ALL
    return read_cases(folder, () if split == ALL else split.split(","))


def _in_processes(count: int, jobs: Sequence[Job]) -> Iterator[tuple[Job, str]]:
    if min(count, len(jobs)) <= 1:
        yield from in_turn(jobs)
        return
    with closing(run_locally(operator.call, jobs, count)) as finished:
        for job, answer in finished:
            if answer == DIED:
                raise InputError(DIED)
            yield job, answer


def _command(arguments: Namespace) -> str:
    """The command, with the options that decide its figures."""
    words = ["cardiacmr", "evaluate", *arguments.folders]
    for name in ("split", "method", "experiment", "reference", "phases", "second_reader", "out"):
        if value := getattr(arguments, name):
            words += [f"--{name.replace('_', '-')}", *(value if isinstance(value, list) else [value])]
    for option, pairs in (("--set", arguments.set), ("--label-map", (shared.label_map_of(arguments) or {}).items())):
        words += [word for key, value in pairs for word in (option, f"{key}={value}")]
    return shlex.join(map(str, words + ["--guided"] * arguments.guided))
