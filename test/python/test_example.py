"""The example, and the Python code of the manual."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_ignition_delays_agree_with_cantera(tmp_path):
    command = [sys.executable, ROOT / "examples/python/ignition_delay.py", "--temperatures", "4"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert float(re.search(r"from Cantera in 48 of them: (.*)%", printed)[1]) < 0.5
    assert (tmp_path / "ignition_delay.png").read_bytes().startswith(b"\x89PNG")


def test_the_manual_prints_what_it_says(capsys):
    """The blocks run one after another. A comment after a print gives its output."""
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text())
    code = "".join(block for block in blocks if "cupy" not in block)
    exec(code, {})
    promised = re.findall(r"(?m)^ *print\(.*\)  # (.*)$", code)
    assert promised and capsys.readouterr().out.splitlines() == promised
