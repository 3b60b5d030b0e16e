"""An example probe: every JSON file under `config/` parses.

Copy it to `probes/config.py`, change what it checks, and add it:

    shiftkit probe add config "python probes/config.py"

A probe runs in the project's root, asks nothing and changes nothing. Exit 0 is a pass.
Reports show the end of the output, so print what matters most last.
"""

import json
import sys
from pathlib import Path


def main() -> int:
    paths = sorted(Path("config").rglob("*.json"))
    if not paths:
        # Having checked nothing is not a pass.
        print("no JSON file under config/")
        return 1
    broken = 0
    for path in paths:
        try:
            json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            print(f"{path.as_posix()}: {error}")
            broken += 1
    print(f"{len(paths) - broken} of {len(paths)} files parse")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
