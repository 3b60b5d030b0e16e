"""Bring the Chinese catalogue up to date with the source, and compile it: `python -m scripts.messages`."""

import ast
import io
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

PACKAGE = Path(__file__).parent.parent / "shiftkit"
SOURCE, COMPILED = PACKAGE / "locale" / "zh.po", PACKAGE / "locale" / "zh.mo"
# The calls that take a message, and how many of their first arguments are its forms.
CALLS = {"say": 1, "file_language": 1, "msg": 1, "plural": 2, "msg_plural": 2}
HEADER = 'msgid ""\nmsgstr ""\n"Language: zh\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n'


def message_calls():
    """Each call that words a message: its file, its node, and the arguments that are the message's forms."""
    for path in sorted(PACKAGE.rglob("*.py")):
        nodes = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
        for call in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
            if forms := CALLS.get(getattr(call.func, "attr", None) or getattr(call.func, "id", None)):
                yield path.relative_to(PACKAGE).as_posix(), call, call.args[:forms]


def messages():
    """The files that use each message. A message is its text, or its singular and its plural."""
    found = {}
    for name, call, forms in message_calls():
        if len(call.args) == len(forms) + (len(forms) > 1) and all(isinstance(form, ast.Constant) for form in forms):
            texts = tuple(form.value for form in forms)
            found.setdefault(texts if texts[1:] else texts[0], {})[name] = None
    return found


def stored():
    with SOURCE.open("rb") as file:
        return pofile.read_po(file)


def updated(known):
    catalogue = Catalog(locale="zh", project="shiftkit", fuzzy=False)
    for key, names in messages().items():
        old = known.get(key)
        catalogue.add(key, old.string if old else None, [(name, None) for name in names]).flags.clear()
    return catalogue


def save(catalogue):
    text = io.BytesIO()
    pofile.write_po(text, catalogue, width=120, omit_header=True, include_lineno=False)
    SOURCE.write_bytes(f"{HEADER}\n".encode() + text.getvalue().rstrip() + b"\n")
    COMPILED.write_bytes(compiled())


def compiled():
    """The same bytes for the same translations, whenever it is run."""
    catalogue, data = stored(), io.BytesIO()
    catalogue.creation_date = catalogue.revision_date = datetime(2026, 1, 1, tzinfo=UTC)
    mofile.write_mo(data, catalogue)
    return data.getvalue()


if __name__ == "__main__":
    save(updated(stored()))
