"""Reading `shiftkit.toml` by the schema. A value is refused when it is read, so one mistake stops little else."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from shiftkit.base import files, phrases, trust
from shiftkit.base.cache import Cache
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.findings import Finding, Urgency
from shiftkit.base.messages import msg
from shiftkit.base.text import clip, did_you_mean
from shiftkit.workspace.settings import schema
from shiftkit.workspace.settings.kinds import Unfit
from shiftkit.workspace.settings.schema import BLANKS, TIER_EFFORT, TIER_MODEL, TREE, Key, Setting, T

SETTINGS_FILE = "shiftkit.toml"
_SIZE_LIMIT = 256 << 10
# The parser's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = r"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){32}"""
_TIER_DEFAULTS = {
    "light": {"claude": ("haiku", "low")},
    "standard": {"claude": ("sonnet", "medium")},
    "complex": {"claude": ("sonnet", "high")},
    "design": {"claude": ("opus", "medium")},
    "deep": {"claude": ("opus", "high")},
}


class Settings:
    """`settings[schema.RELAY_COMMIT]` is that setting's value, or its default."""

    def __init__(self, values: Mapping[str, Any] | None = None, source: str = "") -> None:
        self.values = values or {}
        self.source = source

    def __getitem__(self, setting: Setting[T]) -> T:
        value = self._table(setting.key[:-1]).get(setting.key[-1])
        try:
            return setting.default if value is None else setting.kind(value)
        except Unfit as unfit:
            raise self._unfit(setting.key, value, unfit) from None

    def names(self, *table: str) -> tuple[str, ...]:
        """The keys of a table, in the order of the file."""
        return tuple(self._table(table))

    def error(self, message: str, *key: str) -> BadInput:
        """A refusal at the line of a key. The TOML parser keeps no positions, so the key is followed down the file."""
        lines, at = self.source.split("\n"), 0
        for part in key:
            spelt = re.compile(rf"""(^|[\[.{{,])\s*["']?{re.escape(part)}["']?\s*[\].=]""")
            at = next((n for n in range(at, len(lines)) if spelt.search(lines[n].partition("#")[0])), at)
        return BadInput(message, code="settings", place=Place(SETTINGS_FILE, at + 1 if self.source else 0))

    def findings(self) -> Iterator[Finding]:
        """Every unknown key, and every value that its reader would refuse."""
        for error in self._errors((), TREE):
            yield Finding(error.code, Urgency.DAMAGE, error.reason, error.place)

    def require_sound(self, table: str) -> None:
        """Refuse a table's first fault, for a reader that must not pass over a misspelt key."""
        for error in self._errors((table,), TREE[table]):
            raise error

    def require_probe(self, name: str) -> None:
        if not name.strip() or not name.isprintable():
            message = msg("{name} cannot name a probe; use a word such as `tests`", name=f"{name!r:.60}")
            raise self.error(message, "probes", name)
        if not (self[schema.PROBE_RUN.of(name)] + self[schema.PROBE_RUN_WINDOWS.of(name)]).strip():
            raise self.error(msg('[probes.{name}] has no command; add run = "..."', name=name), "probes", name)

    def _table(self, key: Key) -> Mapping[str, Any]:
        table = self.values
        for depth, part in enumerate(key, 1):
            table = table.get(part, {})
            if not isinstance(table, dict):
                wanted = msg("a table, written [{key}]", key=_dotted(key[:depth]))
                raise self._unfit(key[:depth], table, Unfit(wanted))
        return table

    def _unfit(self, key: Key, value: object, unfit: Unfit) -> BadInput:
        said = {"key": _dotted(key), "wanted": unfit.wanted, "value": f"{value!r:.60}", "hint": unfit.hint}
        return self.error(msg("`{key}` must be {wanted}, not {value}{hint}", **said), *key)

    def _errors(self, key: Key, declared: dict[str, Any] | Setting[Any]) -> Iterator[BadInput]:
        try:
            if isinstance(declared, Setting):
                self[Setting(key, declared.kind, declared.default)]
                return
            names = self.names(*key)
            known = {name: inner for part, inner in declared.items() for name in BLANKS.get(part, (part,)) or names}
            found: list[BadInput] = []
            for name in names:
                found += self._errors((*key, name), known[name]) if name in known else [self._unknown(key, name, known)]
            yield from found
            if key[:-1] == ("probes",) and not found:
                self.require_probe(key[-1])
        except BadInput as error:
            yield error

    def _unknown(self, table: Key, name: str, known: Mapping[str, Any]) -> BadInput:
        homes = [home for home, keys in TREE.items() if isinstance(keys, dict) and name in keys]
        hint = did_you_mean(name, list(known))
        if not hint and homes:
            hint = msg("; it belongs under [{table}]", table=homes[0])
        elif not hint and name in TREE:
            hint = msg("; it belongs at the top")
        hint = hint or msg("; use one of {choices}", choices=phrases.names(known))
        return self.error(msg("unknown setting `{key}`{hint}", key=_dotted((*table, name)), hint=hint), *table, name)


def _dotted(key: Key) -> str:
    return ".".join(clip(part, 60) for part in key)


def parse_settings(text: str) -> Settings:
    import tomllib

    fault, line = msg("the settings are nested deeper than the limit"), 0
    if len(text) > _SIZE_LIMIT:
        fault = msg("the file is larger than the limit of {size} KB", size=_SIZE_LIMIT >> 10)
    elif text.count(".") < 32 or not re.search(_DEEP_KEY, text):
        try:
            with suppress(RecursionError):
                return Settings(tomllib.loads(text), text)
        except ValueError as error:
            # Before Python 3.14, tomllib tells the line only in its message.
            numbered = re.search(r"at line (\d+)", str(error))
            line = int(numbered[1]) if numbered else text.rstrip("\n").count("\n") + 1
            fault = msg("not valid TOML: {reason}", reason=str(error).partition("; use sys.")[0])
    raise BadInput(fault, code="settings", place=Place(SETTINGS_FILE, line))


def load_settings(root: Path, cache: Cache | None = None) -> Settings:
    """With a cache, an unchanged file does not cost the import of a TOML parser."""
    file = files.read_text(trust.inside(root, SETTINGS_FILE), SETTINGS_FILE)
    if file is None:
        return Settings()
    values = cache.memo("settings", file.text, lambda _: _json_values(file.text)) if cache else None
    return parse_settings(file.text) if values is None else Settings(values, file.text)


def _json_values(text: str) -> object:
    """None where JSON cannot hold them, as with TOML's dates."""
    values = parse_settings(text).values
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(json.dumps(values))
    return None


def tier_models(settings: Settings, tier: str) -> dict[str, tuple[str, str]]:
    """The model and effort that a tier stands for in each shell. Either may be empty.

    A default effort belongs to the default model, so it goes when the user names another.
    """
    models = dict(_TIER_DEFAULTS.get(tier, {}))
    for shell in settings.names("tiers", tier):
        model, effort = settings[TIER_MODEL.of(tier, shell)], settings[TIER_EFFORT.of(tier, shell)]
        usual_model, usual_effort = models.get(shell, ("", ""))
        models[shell] = (model, effort) if model else (usual_model, effort or usual_effort)
    return models
