"""The reviewer and the tier agents, in each shell's own form."""

import json
from collections.abc import Mapping

from shiftkit.base import assets
from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import Language, msg
from shiftkit.base.text import did_you_mean
from shiftkit.owner.tiers.scoring import TIERS
from shiftkit.settings import SETTINGS_FILE, Table
from shiftkit.setup.entries import toml_lines
from shiftkit.shells.catalog import SHELLS
from shiftkit.shells.description import Agents
from shiftkit.store import packages
from shiftkit.store.files import TextFile


def definitions(shell: str, form: Agents, say: Language, settings: Table) -> dict[str, str]:
    """Each agent's file name and text."""
    fields, body = packages.split(TextFile(assets.template(say, "reviewer.md")), "reviewer.md")
    tools = fields.pop("tools")
    reviewer = {**fields, **({"tools": tools} if form.named_tools else form.read_only)}
    agents = [(reviewer, body), *_tier_agents(shell, form, say, settings.table("tiers"))]
    return {f"{fields['name']}{form.suffix}": _render(form, fields, body) for fields, body in agents}


def _tier_agents(shell: str, form: Agents, say: Language, tiers: Table) -> list[tuple[dict[str, object], str]]:
    _known(tiers, TIERS)
    agents = []
    for tier in TIERS:
        _known(tiers.table(tier), tuple(SHELLS))
        chosen = tiers.table(tier).table(shell)
        settings = {"model": chosen.text("model"), form.effort_key: chosen.text("effort")}
        if not (settings := {key: value for key, value in settings.items() if key and value}):
            continue
        description = say("Does one unit of work that `shiftkit tier` scored as {tier}.", tier=tier)
        body = say(
            "Do only the unit you were given, up to its finishing condition. Report what you changed, how you "
            "checked it and what is unverified. Do not pass your own work."
        )
        fields: dict[str, object] = {"name": f"shiftkit-{tier}", "description": description, **settings}
        agents.append((fields, body))
    return agents


def _known(table: Table, names: tuple[str, ...]) -> None:
    """A mistyped tier or shell would otherwise just get no agent."""
    for key in table.values:
        if key not in names:
            hint = did_you_mean(key, names) or msg("; use one of {names}", names=", ".join(names))
            reason = msg("`{key}` is not known{hint}", key=table.full_name(key), hint=hint)
            raise BadInput(reason, place=Place(SETTINGS_FILE), code="settings")


def _render(form: Agents, fields: Mapping[str, object], body: str) -> str:
    fields = {**fields, **form.fields}
    if form.suffix == ".toml":
        escaped = body.replace("\\", "\\\\").replace('"""', '""\\"')
        return f'{toml_lines(fields)}developer_instructions = """\n{escaped}\n"""\n'
    header = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return f"---\n{header}---\n\n{body}\n"
