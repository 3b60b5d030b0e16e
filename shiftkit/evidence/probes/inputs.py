"""The digest of a probe's command and `inputs`, by which a pass is reused."""

from pathlib import Path

from shiftkit.base.git.repository import Git
from shiftkit.base.records import digest
from shiftkit.base.snapshot import content_of, matching
from shiftkit.evidence.probes.definition import Probe


def inputs_digest(probe: Probe, root: Path, deadline: float) -> str:
    """Empty when nothing can be vouched for: no file matches, one cannot be read, or the time is up."""
    try:
        names = {name for pattern in probe.inputs for name in matching(root, pattern, Git(root).files_in)}
        # To a probe, line ends count, and a link is what it leads to.
        ids = [(name, content_of(root, (root / name).resolve(), deadline).sha256) for name in sorted(names)]
    except (OSError, ValueError):
        return ""
    return digest([probe.command, probe.inputs, ids], 64) if ids else ""
