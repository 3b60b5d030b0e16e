"""Fuzz the parsers: `pip install atheris`, then `python -m fuzz.run [TARGET ...] [--minutes 10] [--jobs 2]`.

A run goes on after a fault. The shortest input for each kind of fault is left in `OUT/TARGET/faults/`, and the
corpus beside it, so that the next run starts where this one stopped.
"""

import argparse
import importlib
import pkgutil
import re
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz import targets

TARGETS = [module.name for module in pkgutil.iter_modules(targets.__path__)]


def keep(folder: Path, data: bytes, error: Exception) -> None:
    place = traceback.extract_tb(error.__traceback__)[-1]
    path = folder / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        path.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), "utf-8", "backslashreplace")


def fuzz(name: str, folder: Path, minutes: float) -> None:
    """Run one target in this process. libFuzzer ends the process itself."""
    import atheris

    corpus, faults = folder / "corpus", folder / "faults"
    # The seeds run here too, since shiftkit imports its parsers late.
    with atheris.instrument_imports(include=["shiftkit"]):
        target = importlib.import_module(f"fuzz.targets.{name}")

        def attempt(data: bytes) -> None:
            try:
                target.check(data)
            except Exception as error:
                keep(faults, data, error)

        for number, seed in enumerate(target.SEEDS):
            (corpus / f"seed-{number}").write_bytes(seed.encode())
            attempt(seed.encode())
    limits = [f"-max_total_time={round(minutes * 60)}", "-max_len=2048", "-timeout=60", "-print_final_stats=1"]
    atheris.Setup([name, str(corpus), f"-artifact_prefix={faults}/", *limits], attempt)
    atheris.Fuzz()


def supervise(name: str, out: Path, minutes: float) -> bool:
    """Run one target in a process of its own, and say whether it found nothing."""
    for part in ("corpus", "faults"):
        (out / name / part).mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    command = [sys.executable, "-m", "fuzz.run", name, "--here", "--out", str(out), "--minutes", str(minutes)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    runs = re.search(r"number_of_executed_units: (\d+)", done.stderr)
    if runs is None:
        print(f"{name} did not run:\n{done.stderr[-2000:]}", flush=True)
        return False
    faults = [path for path in (out / name / "faults").iterdir() if path.suffix != ".txt"]
    spent = (time.monotonic() - started) / 60
    print(f"{name}: {spent:.1f} minutes, {runs[1]} executions, {len(faults)} faults in {out / name}", flush=True)
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=10, help="for each target")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path(tempfile.gettempdir()) / "shiftkit-fuzz")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        fuzz(options.targets[0], options.out / options.targets[0], options.minutes)
    with ThreadPoolExecutor(options.jobs) as pool:
        clean = list(pool.map(lambda name: supervise(name, options.out, options.minutes), options.targets))
    sys.exit(0 if all(clean) else 1)


if __name__ == "__main__":
    main()
