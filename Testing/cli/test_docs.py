import ast
import re
from pathlib import Path

import cardiacmr as package

DOCS = Path(__file__).parents[2] / "docs"


def test_every_troubleshooting_heading_is_the_text_of_a_message():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(package.__file__).parent.rglob("*.py")]
    texts = "\n".join(str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    headings = re.findall(r"^### (.+)", (DOCS / "troubleshooting.md").read_text("utf-8"), re.MULTILINE)
    assert headings
    assert [heading for heading in headings if not all(part.strip() in texts for part in heading.split("…"))] == []


def test_the_python_example_runs(cine_folder, lge_folder, tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "command-line.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    for task, folder in (("cine", cine_folder), ("scar", lge_folder)):
        example = example.replace(f"out/{task}-phantom/dicom", folder.as_posix())
    exec(example, {})
    assert (tmp_path / "mine/report.html").exists()
