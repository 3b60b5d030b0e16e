"""The reviewer and the tier agents, in each shell's own form."""

import json
from collections.abc import Mapping

from shiftkit.base import assets
from shiftkit.base.files import TextFile
from shiftkit.base.messages import Language
from shiftkit.setup.description import Agents
from shiftkit.setup.entries import toml_lines
from shiftkit.workspace.logs import packages
from shiftkit.workspace.settings import Settings, schema
from shiftkit.workspace.settings.tiers import tier_models


def definitions(shell: str, form: Agents, say: Language, settings: Settings) -> dict[str, str]:
    """Each agent's file name and text."""
    fields, body = packages.split(TextFile(assets.template(say, "reviewer.md")), "reviewer.md")
    tools = fields.pop("tools")
    reviewer = {**fields, **({"tools": tools} if form.named_tools else form.read_only)}
    agents = [(reviewer, body), *_tier_agents(shell, form, say, settings)]
    return {f"{fields['name']}{form.suffix}": _render(form, fields, body) for fields, body in agents}


def _tier_agents(shell: str, form: Agents, say: Language, settings: Settings) -> list[tuple[dict[str, object], str]]:
    # A mistyped tier or shell would otherwise just get no agent.
    settings.require_sound("tiers")
    agents = []
    for tier in schema.TIERS:
        model, effort = tier_models(settings, tier).get(shell, ("", ""))
        chosen = {key: value for key, value in (("model", model), (form.effort_key, effort)) if key and value}
        if not chosen:
            continue
        description = say("Does one unit of work that `shiftkit tier` scored as {tier}.", tier=tier)
        body = say(
            "Do only the unit you were given, up to its finishing condition. Report what you changed, how you "
            "checked it and what is unverified. Do not pass your own work."
        )
        fields: dict[str, object] = {"name": f"shiftkit-{tier}", "description": description, **chosen}
        agents.append((fields, body))
    return agents


def _render(form: Agents, fields: Mapping[str, object], body: str) -> str:
    fields = {**fields, **form.fields}
    if form.suffix == ".toml":
        escaped = body.replace("\\", "\\\\").replace('"""', '""\\"')
        return f'{toml_lines(fields)}developer_instructions = """\n{escaped}\n"""\n'
    header = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return f"---\n{header}---\n\n{body}\n"
