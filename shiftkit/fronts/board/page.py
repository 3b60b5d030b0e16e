"""The board as one self-contained page. The layout is in `templates/board/`."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import lru_cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from shiftkit.base import times
from shiftkit.base.assets import asset_folder
from shiftkit.base.messages import Language
from shiftkit.base.phrases import word
from shiftkit.base.secrets import mask
from shiftkit.base.text import clip, one_line
from shiftkit.fronts.board import signs
from shiftkit.fronts.board.details import DAYS, Details, details
from shiftkit.fronts.board.summary import Board, gather, in_full
from shiftkit.night.report import verdict
from shiftkit.team.pipeline.progress import STATE_WORDS
from shiftkit.workspace.state import Caller

_LONGEST_TEXT = 600


def with_page(roots: Sequence[Path], caller: Caller) -> Board:
    """A page is read in no folder, so its commands name their project in full."""
    found: dict[str, Details] = {}
    board = gather(roots, caller, None, lambda state, project: found.update({project.root: details(state, project)}))
    return board._replace(html=_page(board, found))


def _page(board: Board, found: dict[str, Details]) -> str:
    say, folder = board.language, asset_folder("templates") / "board"
    templates = Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=partial(_shown, say),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (folder / "page.js").read_text(encoding="utf-8")
    first = datetime.combine(board.at.astimezone().date() - timedelta(days=DAYS - 1), time()).astimezone()

    def along(stamp: str) -> float:
        """How far into the timeline that is, in per cent."""
        return round(100 * ((times.parse_stamp(stamp) or first) - first) / timedelta(days=DAYS), 2)

    return templates.get_template("page.html").render(
        board=board,
        details=found,
        say=say,
        signs=signs,
        word=word,
        verdict=verdict,
        stage_words=STATE_WORDS,
        clip=lambda text, limit=_LONGEST_TEXT: clip(say.render(text), limit),
        age=partial(signs.age, now=board.at),
        local=lambda stamp: times.local_stamp(times.parse_stamp(stamp) or board.at)[:16],
        made=times.local_stamp(board.at),
        days=[first + timedelta(days=number) for number in range(DAYS)],
        along=along,
        folder_of=lambda project: in_full(Path(project.root)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _shown(say: Language, value: object) -> object:
    """Every text on its way into the page, before it is escaped. What a macro made has been through here."""
    if not isinstance(value, str) or hasattr(value, "__html__"):
        return value
    return _harmless(say.render(value))


# Most texts are the page's own labels, over and over.
@lru_cache
def _harmless(text: str) -> str:
    return mask(text if text.isprintable() else one_line(text))
