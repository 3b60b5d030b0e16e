"""What shiftkit says, in the reader's language. Messages are written in English, and gettext has the Chinese."""

import os
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache

# The tool hook loads this module, and has no time for `typing` or `pathlib`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gettext import GNUTranslations

CATALOGUES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "locale")


class Language(StrEnum):
    """Calling one words a message in it: `say("Saved {id}", id=record_id)`."""

    EN = "en"
    ZH = "zh"

    def __call__(self, template: str, /, **values: object) -> str:
        return self._filled(self.translated(template), values)

    def translated(self, text: str) -> str:
        """A text of the catalogue that has no placeholders, such as a command's help."""
        return text if self is Language.EN else _catalogue(self).gettext(text)

    def plural(self, one: str, many: str, count: int, /, **values: object) -> str:
        """A message that depends on a number, which it names `{count}`."""
        english = one if count == 1 else many
        template = english if self is Language.EN else _catalogue(self).ngettext(one, many, count)
        return self._filled(template, values | {"count": count})

    def render(self, text: str) -> str:
        """A `Message` in this language. Other text stays as it is."""
        return text.wording(self) if isinstance(text, Message) else text

    def pick(self, spellings: tuple[str, str]) -> str:
        """For a heading or label that is read back from the files, and so is a format and not a message."""
        return spellings[self is Language.ZH]

    def _filled(self, template: str, values: dict[str, object]) -> str:
        return template.format_map({name: self.render(v) if isinstance(v, str) else v for name, v in values.items()})


def asked_language() -> Language | None:
    """The one that SHIFTKIT_LANG names, as in `zh` or `zh_CN.UTF-8`."""
    wanted = os.environ.get("SHIFTKIT_LANG", "")[:2].lower()
    return Language(wanted) if wanted in tuple(Language) else None


class Message(str):
    """English text that can be worded again in another language, for code that does not know its reader."""

    wording: Callable[[Language], str]

    def __new__(cls, wording: Callable[[Language], str]) -> "Message":
        message = super().__new__(cls, wording(Language.EN))
        message.wording = wording
        return message

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def msg(template: str, /, **values: object) -> Message:
    return Message(lambda language: language(template, **values))


def msg_plural(one: str, many: str, count: int, /, **values: object) -> Message:
    return Message(lambda language: language.plural(one, many, count, **values))


def joined(separator: str, texts: Iterable[str]) -> Message:
    """Like `str.join`, which would keep only the English of a message."""
    parts = list(texts)
    return Message(lambda language: language.render(separator).join(map(language.render, parts)))


@cache
def _catalogue(language: Language) -> "GNUTranslations":
    import gettext

    with open(os.path.join(CATALOGUES, f"{language}.mo"), "rb") as file:
        return gettext.GNUTranslations(file)
