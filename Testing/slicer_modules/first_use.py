"""Run by test_packaging: Slicer's first start on the installed modules in argv[1], without the packages in argv[2:]."""

import sys
from pathlib import Path

folder = Path(sys.argv[1])
sys.path[:] = [str(folder), *(entry for entry in sys.path if Path(entry).name != "src")]
sys.modules |= dict.fromkeys(sys.argv[2:])  # importing one now fails

from slicer_host.application import Host  # noqa: E402

import cardiacmr  # noqa: E402

host = Host()
sys.excepthook = lambda kind, error, trace: host.faults.append(error) or sys.__excepthook__(kind, error, trace)
for path in sorted(folder.glob("*.py")):
    host.load_module(path)
    panel = host.select(path.stem).panel
host.click(panel.study.demo_button)
for name in sys.argv[2:]:
    del sys.modules[name]
host.click(panel.method.analyse_button)
print(Path(cardiacmr.__file__).parents[1], *host.widgets, panel.case.analysis.results["method"], sep="\n")
host.reset()
