"""Set up .venv if need be, then do one thing in it.

python lab.py [--port N]   open the dashboard (any logreg-lab arguments work, such as: fit FILE)
python lab.py test         run the tests, on several cores (add -m slow for the slow ones)
python lab.py lint         run ruff, mypy and import-linter
python lab.py benchmarks   print the speed ratios
python lab.py python FILE  run a script that imports logreg_core
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "test": [
        ["python", "-m", "pytest", "-m", "not slow", "-n", "logical", "--maxprocesses=4", "--dist=worksteal"]
    ],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    "benchmarks": [["python", "-m", "benchmarks"]],
}


def set_up(task: str) -> None:
    import tomllib
    import venv

    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    wanted = project + (ROOT / "requirements.txt").read_text(encoding="utf-8")
    installed = VENV / f"installed-for-{task}.txt"
    if installed.exists() and installed.read_text(encoding="utf-8") == wanted:
        return
    print("Installing into .venv. This takes a minute or two, and only happens once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        # Some Pythons, such as uv's on macOS, cannot find their libraries once copied.
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    extras = tomllib.loads(project)["dependency-groups"].get(task, [])
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    # An older wheel beats a newer release that must be built, as numba must on an Intel Mac.
    subprocess.run([*pip, "--prefer-binary", "--editable", str(ROOT), *extras], check=True, stdout=sys.stderr)
    installed.write_text(wanted, encoding="utf-8")


def hand_over(program: str, words: list[str]) -> int:
    """Ctrl+C is the program's to handle: it keeps the run so far, however long saving that takes."""
    command = [str(PROGRAMS / program), *words]
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows cannot replace a process
    return subprocess.call(command)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Logreg Lab needs Python 3.11 or newer.")
    task = words[0] if words and words[0] in TASKS else "run"
    try:
        set_up(task)
        if task == "run":
            return (
                hand_over("python", words[1:]) if words[:1] == ["python"] else hand_over("logreg-lab", words)
            )
        for program, *arguments in TASKS[task]:
            subprocess.run([str(PROGRAMS / program), *arguments, *words[1:]], check=True, cwd=ROOT)
    except subprocess.CalledProcessError as failure:
        return failure.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
