"""Installs labsheet with no pins on the newest Python, and builds a new course there.

It fails if the build does, or if a shipped lab shows students any library's warning.
With `--this-python` it uses the Python that runs it, on any system.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def warnings_shown(course):
    for path in sorted(course.glob("_instructor/*.results.json")):
        for step in json.loads(path.read_bytes())["steps"]:
            notices = (output["text"] for output in step["outputs"] if output["kind"] == "notice")
            yield from (f"{path.name}, step {step['name']}: {text}" for text in notices)


def main(scratch):
    python = sys.executable
    if "--this-python" not in sys.argv:
        from labsheet.system import programs

        python = programs.prefix_with("the newest Python", "python") / "bin/python"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command, folder=scratch):
        subprocess.run(list(map(str, command)), cwd=folder, env=environment, check=True)

    run(python, "-m", "venv", "env")
    python = scratch / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(python, "--version")
    run(python, "-m", "pip", "install", "--quiet", "--only-binary", ":all:", ROOT)
    run(python, "-m", "labsheet", "new", "course")
    run(python, "-m", "labsheet", "build", folder=scratch / "course")
    return "\n".join(warnings_shown(scratch / "course")) or 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
