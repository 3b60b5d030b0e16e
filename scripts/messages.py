"""Bring the Chinese catalogue up to date with the source, and compile it: `python -m scripts.messages`."""

import ast
import io
from datetime import UTC, datetime
from pathlib import Path

import jinja2
import typer
from babel.messages import Catalog, mofile, pofile

from shiftkit.fronts.cli.app import SECTIONS, app
from shiftkit.fronts.cli.typer_command import paragraphs

PACKAGE = Path(__file__).parent.parent / "shiftkit"
SOURCE, COMPILED = PACKAGE / "locale" / "zh.po", PACKAGE / "locale" / "zh.mo"
PAGE = "board/page.html"
# The calls that take a message, and how many of their first arguments are its forms.
CALLS = {"say": 1, "file_language": 1, "msg": 1, "plural": 2, "msg_plural": 2}
HEADER = 'msgid ""\nmsgstr ""\n"Language: zh\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n'


def sources():
    """Each module's name and syntax tree, apart from the one that defines the calls."""
    names = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))
    return {name: ast.parse((PACKAGE / name).read_bytes()) for name in names if name != "base/messages.py"}


def calls_in(tree):
    """Each call with the name of what it calls, in the order of the source."""
    calls = sorted((n for n in ast.walk(tree) if isinstance(n, ast.Call)), key=lambda n: (n.lineno, n.col_offset))
    return [(getattr(call.func, "attr", None) or getattr(call.func, "id", None), call) for call in calls]


def forms_of(callee, call):
    """A message's text, or its singular and its plural. None unless they are literals, followed only by a count."""
    count = CALLS[callee]
    forms = tuple(getattr(form, "value", None) for form in call.args[:count])
    return forms if len(call.args) == 2 * count - 1 and all(isinstance(form, str) for form in forms) else None


def messages(trees):
    """The files that use each message."""
    found = {}
    for name, tree in trees.items():
        for callee, call in calls_in(tree):
            if callee in CALLS and (forms := forms_of(callee, call)):
                found.setdefault(forms if forms[1:] else forms[0], {})[name] = None
    return found


def page_messages():
    """Those of the board's template, which calls `say` and `say.plural` as the source does."""
    page = jinja2.Environment().parse((PACKAGE.parent / "templates" / PAGE).read_text(encoding="utf-8"))
    for call in page.find_all(jinja2.nodes.Call):
        if count := CALLS.get(getattr(call.node, "attr", None) or getattr(call.node, "name", None)):
            forms = tuple(form.value for form in call.args[:count])
            yield forms if forms[1:] else forms[0]


def help_texts(command=None):
    """The help of every command and option, and the headings that they stand under."""
    if command is None:
        command = typer.main.get_command(app)
        yield from SECTIONS
    ctx = typer.Context(command)
    yield from paragraphs(command.help)
    yield from (text for each in command.get_params(ctx) if not each.hidden for text in paragraphs(each.help))
    for name in command.list_commands(ctx) if hasattr(command, "loaders") else ():
        yield from help_texts(command.get_command(ctx, name))


def stored():
    with SOURCE.open("rb") as file:
        return pofile.read_po(file)


def updated(known):
    catalogue = Catalog(locale="zh", project="shiftkit", fuzzy=False)
    used = messages(sources()) | {text: ["cli"] for text in help_texts()}
    for key, names in (used | {key: [*used.get(key, ()), PAGE] for key in page_messages()}).items():
        old = known.get(key)
        catalogue.add(key, old.string if old else None, [(name, None) for name in names]).flags.clear()
    return catalogue


def save(catalogue):
    SOURCE.write_bytes(as_source(catalogue))
    COMPILED.write_bytes(compiled())


def as_source(catalogue):
    text = io.BytesIO()
    pofile.write_po(text, catalogue, width=120, omit_header=True, include_lineno=False)
    return f"{HEADER}\n".encode() + text.getvalue().rstrip() + b"\n"


def compiled():
    """The same bytes for the same translations, whenever it is run."""
    catalogue, data = stored(), io.BytesIO()
    catalogue.creation_date = catalogue.revision_date = datetime(2026, 1, 1, tzinfo=UTC)
    mofile.write_mo(data, catalogue)
    return data.getvalue()


if __name__ == "__main__":
    save(updated(stored()))
