"""Sets up .venv and runs one task in it: python3 tasks.py example | test [PYTEST ARGUMENTS] | lint"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "example": (".", [["rhetorica", "analyze", "src/rhetorica/example/posts.csv", "-o", "example-study"]]),
    "test": (".[test]", [["python", "-m", "pytest"]]),
    "lint": (
        ".[test]",
        [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]],
    ),
}


def run(tool: str, *arguments: str) -> None:
    if status := subprocess.call([str(TOOLS / tool), *arguments], cwd=ROOT):
        sys.exit(status)


def set_up(requirement: str) -> None:
    wanted = hashlib.sha256(f"{ROOT}{requirement}".encode() + (ROOT / "pyproject.toml").read_bytes())
    stamp = TOOLS.parent / f"installed-{wanted.hexdigest()[:12]}"
    if not stamp.exists():
        if not any(TOOLS.glob("pip*")):
            venv.create(TOOLS.parent, with_pip=True)
        print("Installing into .venv; this happens once.", file=sys.stderr)
        run("python", "-m", "pip", "install", "--quiet", "--editable", requirement)
        stamp.touch()


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Rhetorica needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    requirement, commands = TASKS[sys.argv[1]]
    set_up(requirement)
    for command in commands:
        run(*command, *sys.argv[2:])
