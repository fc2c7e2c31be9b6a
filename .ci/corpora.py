"""Scores PlanLoop on the quick sets of outside data, where a checkout has them beside it."""

import subprocess
import sys
from pathlib import Path

CORPUS = Path("../shared/corpus").resolve()
ON_OWN_FOLDER = (
    *("plans", "numeric", "temporal", "numbers-and-time", "forms", "encodings", "claims"),
    *("answers", "replies", "misreadings", "wording", "repairs", "moves"),
    *("slips", "mistakes", "written", "compare", "goals", "achieved"),
)
ON_OTHER_FOLDERS = (("wording", "numeric"), ("wording", "temporal"), ("compare", "slips"))


def passes(name: str, folder: str | None = None) -> bool:
    command = [sys.executable, str(CORPUS / "score.py"), name]
    if folder:
        command.append(str(CORPUS / folder))
    scored = subprocess.run(command, capture_output=True, text=True)
    report = scored.stdout + scored.stderr if scored.returncode else scored.stdout.splitlines()[-1]
    print(f"{name} on {folder}: {report}" if folder else f"{name}: {report}", flush=True)
    return scored.returncode == 0


def main() -> int:
    if not CORPUS.is_dir():
        return 0
    results = [passes(name) for name in ON_OWN_FOLDER] + [passes(*pair) for pair in ON_OTHER_FOLDERS]
    return results.count(False)


if __name__ == "__main__":
    sys.exit(main())
