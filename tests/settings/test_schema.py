"""One schema serves the readers and `check`."""

import re
from datetime import timedelta
from pathlib import Path

import pytest

from shiftkit.base.errors import BadInput, Place
from shiftkit.base.messages import Language
from shiftkit.setup.catalog import SHELLS
from shiftkit.status.outline import ROLES
from shiftkit.workspace.settings import parse_settings, schema

DECLARED = [value.of("light", "codex") for value in vars(schema).values() if isinstance(value, schema.Setting)]


def test_values_are_typed_and_the_rest_have_defaults():
    settings = parse_settings('[night]\nfor = "90m"\nrounds = 3.0\nprotect = "a"\n[probes.NAME]\nwhen = "OPEN"\n')
    assert settings[schema.NIGHT_FOR] == timedelta(minutes=90)
    assert settings[schema.NIGHT_ROUNDS] == 3
    assert settings[schema.NIGHT_PROTECT] == ("a",)
    assert settings[schema.PROBE_WHEN.of("NAME")] == ("open",)
    assert settings[schema.NIGHT_MAX_COST] is None
    assert settings[schema.RELAY_ON_BRANCH] == "status"


@pytest.mark.parametrize("setting", DECLARED, ids=lambda setting: ".".join(setting.key))
def test_what_a_reader_refuses_is_a_finding_at_the_same_line(setting):
    *table, key = setting.key
    settings = parse_settings((f"\n[{'.'.join(table)}]\n" if table else "\n\n") + f"{key} = [[1]]\n")
    with pytest.raises(BadInput) as refusal:
        settings[setting]
    (finding,) = settings.findings()
    assert (finding.code, finding.message) == ("settings", refusal.value.reason)
    assert finding.place == refusal.value.place == Place("shiftkit.toml", 3)
    assert Language.ZH.render(finding.message) != finding.message


def test_every_fault_is_found_in_one_pass():
    settings = parse_settings(
        f'commit = true\nsync = 1\nlock_seconds = 1{"0" * 400}\n[night]\nrounds = "many"\nround = 2\n'
        "[tiers.light.claud]\n[probes.a]\ntimeout = 1\n"
    )
    assert [(finding.place.line, finding.message[:58]) for finding in settings.findings()] == [
        (1, "unknown setting `commit`; it belongs under [relay]"),
        (2, "`sync` must be a table, written [sync], not 1"),
        (3, "`lock_seconds` must be a number above zero, not 1000000000"),
        (5, "`night.rounds` must be a whole number above zero, not 'man"),
        (6, "unknown setting `night.round`; did you mean `rounds`?"),
        (7, "unknown setting `tiers.light.claud`; did you mean `claude`"),
        (8, '[probes.a] has no command; add run = "..."'),
    ]
    settings.require_sound("relay")
    with pytest.raises(BadInput, match=r"shiftkit\.toml:7"):
        settings.require_sound("tiers")


def test_the_choices_are_those_of_the_layers_above():
    assert set(schema.SHELLS) == set(SHELLS)
    assert schema.ROLES == ROLES


def test_the_manual_names_every_setting():
    docs = Path(__file__).parents[2] / "docs"
    page = (docs / "settings.md").read_text(encoding="utf-8")
    page += "".join((docs / name).read_text(encoding="utf-8") for name in re.findall(r"\]\(([\w-]+\.md)", page))
    names = {part for each in DECLARED for part in each.key} - {"light", "codex"}
    spelt = r"[`\[.]{0}[`\].]|\b{0} = |\] {0}`"
    assert [name for name in sorted(names) if not re.search(spelt.format(name), page)] == []


def test_check_fails_on_a_value_that_only_the_night_reads(project):
    project.write("shiftkit.toml", '[night]\nrounds = "many"\n')
    result = project.run("check")
    assert result.code == 1
    assert "shiftkit.toml:2: `night.rounds` must be" in result.out
