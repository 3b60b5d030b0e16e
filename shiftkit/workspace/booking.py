"""The status file with the pages of branches folded in: as every reader sees it, and as a booking stores it."""

from collections.abc import Iterable

from shiftkit.base.messages import Language
from shiftkit.base.records import Record, texts_of
from shiftkit.status.document import Document
from shiftkit.status.folding import Bearing, StepHistory, folded
from shiftkit.status.formatters import without_exclusions
from shiftkit.workspace import migrate
from shiftkit.workspace.folds.ledger import Ledger, edits_in
from shiftkit.workspace.logs.log import Log
from shiftkit.workspace.pages import PACKAGES_FROM_PAGE, Page, relinked


def with_pages(
    status: Document, pages: Iterable[Page], trail: Log, ledger: Ledger, handoffs: str, language: Language
) -> Document:
    """`handoffs` is the link from the status file to the packages. A page with a conflict is left out."""
    waiting = trail.unbooked()
    status = migrate.with_changes(status, waiting, language)
    brought = (entry.record for part in trail.files.unbooked for entry in part.entries)
    identities = {key: ledger.entries[f"next:{key}"].id for key in ledger.keys("next")}
    history = StepHistory(identities, _added_by(brought) - _added_by(waiting))
    for page in (page for page in pages if not page.conflict_line):
        body = Document(relinked(without_exclusions(page.file.text), PACKAGES_FROM_PAGE, handoffs))
        bearing = bearing_of(page.record)
        if migrate.is_excerpt(body, page.record):
            status, body, bearing = migrate.from_excerpt(status, body, page.record)
        status = folded(status, body, bearing, history, language)
    return status


def bearing_of(record: Record) -> Bearing:
    return Bearing(*(texts_of(record, name) for name in Bearing._fields))


def _added_by(records: Iterable[Record]) -> set[str]:
    return {edit.item for edit in edits_in(records) if edit.op in ("add", "first", "reopen")}
