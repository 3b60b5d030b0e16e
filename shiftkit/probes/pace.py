"""How long each probe took lately, so that a budget is not spent on one that cannot finish."""

import zlib
from datetime import datetime, timedelta

from shiftkit.base.times import parse_stamp, stamp
from shiftkit.probes.definition import Probe
from shiftkit.store.local import LocalFolder

_PACE = "probes/pace.json"
# One slow run, on a cold cache say, must not keep a probe out for good.
_BELIEVED_FOR = timedelta(days=1)


def expected_seconds(local: LocalFolder, probe: Probe, now: datetime) -> float:
    """Zero when nothing recent is known about this command."""
    match local.load(_PACE).get(probe.name):
        case [command, at, float(seconds)] if command == _checksum(probe):
            then = parse_stamp(at)
            if then and abs(now - then) < _BELIEVED_FOR:
                return min(seconds, probe.timeout)
    return 0.0


def note_seconds(local: LocalFolder, probe: Probe, now: datetime, seconds: float) -> None:
    local.try_save(_PACE, local.load(_PACE) | {probe.name: [_checksum(probe), stamp(now), round(seconds, 3)]})


def _checksum(probe: Probe) -> int:
    return zlib.crc32(probe.command.encode("utf-8", "replace"))
