"""`--help` in a language other than English. Typer's own page has fixed labels, and wraps at spaces."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from shiftkit.base.messages import Language


def paragraphs(text: str | None) -> list[str]:
    """Each paragraph of a help text is one message of the catalogue."""
    return [" ".join(paragraph.split()) for paragraph in (text or "").split("\n\n") if paragraph.strip()]


def help_page(command: Any, ctx: Any, say: Language, sections: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """`sections` has a group's commands under their headings."""
    yield say("Usage: {usage}", usage=" ".join((ctx.command_path, *command.collect_usage_pieces(ctx))))
    for paragraph in paragraphs(command.help):
        yield from ("", f"  {say.translated(paragraph)}")
    for heading, names in sections.items():
        rows = [(name, say.translated(paragraphs(command.get_command(ctx, name).help)[0])) for name in names]
        yield from _table(say("{heading}:", heading=say.translated(heading)), rows)
    described = (each for each in command.get_params(ctx) if each.help and not each.hidden)
    yield from _table(say("Options:"), [(each.get_help_record(ctx)[0], _meaning(each, say)) for each in described])
    if command.epilog:
        yield from ("", "  " + say("Example: {command}", command=command.epilog.partition("Example:")[2].strip()))


def _meaning(option: Any, say: Language) -> str:
    text = say.translated(" ".join(option.help.split()))
    if option.required:
        return say("{meaning} Required.", meaning=text)
    has_default = option.default not in (None, False, "") and isinstance(option.default, str | int | float)
    return say("{meaning} Default: {value}.", meaning=text, value=option.default) if has_default else text


def _table(heading: str, rows: Sequence[tuple[str, str]]) -> list[str]:
    width = min(max(len(name) for name, _ in rows), 26)
    return ["", heading, *(f"  {name:{width}}  {text}" for name, text in rows)]
