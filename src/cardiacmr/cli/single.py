"""Running one study from the terminal."""

from argparse import Namespace

from cardiacmr.cli.arguments import job_of
from cardiacmr.cli.terminal import print_kept, print_results, progress_bar
from cardiacmr.study import Task


def run_single(arguments: Namespace, task: Task) -> None:
    job = job_of(arguments, task)
    with progress_bar() as progress:
        analysis, files = job.run(arguments.inputs, arguments.out, overwrite=arguments.overwrite, progress=progress)
    print_results(analysis.results)
    print_kept(files)
    print(f"\nCheck the contours in {arguments.out / ('report.html' if job.report else 'labels.nii.gz')}")
