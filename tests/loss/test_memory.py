"""A log that does not fit in memory is an error of the machine."""

import json
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_too_little_memory_is_named_and_nothing_is_written(project):
    record = {"v": 1, "at": "2026-03-01T09:00:00Z", "by": "ana", "kind": "fact", "text": "Big", "more": [[]] * 200_000}
    project.write("FACTS.yaml", "".join(f"- {json.dumps(record | {'id': f'f-{n}'})}\n" for n in range(20)))
    before = (project.path / "FACTS.yaml").read_bytes()
    command = ["sh", "-c", 'ulimit -v 200000; exec "$0" -m shiftkit fact add Small', sys.executable]
    capped = subprocess.run(command, cwd=project.path, capture_output=True, text=True, check=False)
    assert (capped.returncode, "too little memory" in capped.stderr) == (3, True), capped
    assert (project.path / "FACTS.yaml").read_bytes() == before
