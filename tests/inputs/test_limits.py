"""Past a limit the refusal names it. Within the limits, no shape takes time out of proportion to its size."""

import pytest

from shiftkit.status.document import Document

NEXT = "# Shop\n\n## Next\n"
BOMB = "l0: &l0 [x]\n" + "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 30))
TOO_MUCH = {
    "many lines": ("STATUS.md", NEXT + "- a\n" * 50_000),
    "deep list": ("STATUS.md", NEXT + "".join(f"{'  ' * level}- a\n" for level in range(1200))),
    "unclosed comments": ("STATUS.md", "<!--\n\n## a\n" * 1200),
    "large settings": ("shiftkit.toml", "# a\n" * 70_000),
    "deep key": ("shiftkit.toml", "a." * 30_000 + "a = 1"),
    "deep list of settings": ("shiftkit.toml", "a = " + "[" * 5000),
    "long number": ("shiftkit.toml", "a = " + "9" * 5000),
    "a million lines": ("FACTS.yaml", "x\n" * 1_000_000),
    "much damage": ("FACTS.yaml", "x\n" * 1001),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_a_file_past_a_limit_is_refused_by_name(project, case):
    name, text = TOO_MUCH[case]
    project.write(name, text)
    result = project.run("open")
    assert (result.code, name in result.err, "limit" in result.err) == (2, True, True), result


@pytest.mark.parametrize("text", [BOMB, "[a, " * 5000, "- " * 5000], ids=["aliases", "brackets", "dashes"])
def test_every_yaml_route_is_bounded(project, text):
    relay = project.json("relay", "--done", "One")
    assert "limit" in project.run("capture", "--input", "-", stdin=text).err
    project.write(relay["package"], f"---\n{text}\n---\n")
    assert "limit" in project.run("show", relay["id"]).err
    project.write("data.yaml", text)
    project.append("STATUS.md", "\n1<!-- source: data.yaml#l0 -->\n")
    project.write("FACTS.yaml", "-\n" + "".join(f"  {line}\n" for line in text.splitlines()))
    limited = [line.partition(":")[0] for line in project.run("check").lines if "limit" in line]
    assert sorted(limited) == ["FACTS.yaml", "STATUS.md"]


@pytest.mark.parametrize("piece", [" ", ".", "*", "<!--", "<a"])
def test_a_long_line_of_one_mark_is_read_to_its_end(piece):
    run = piece * (200_000 // len(piece))
    assert Document(f"{NEXT}- <!-- c --> a{run}b\n\n<{run}\n\n- Last\n").steps()[-1].text == "Last"


def test_a_deep_list_hides_no_section_below_it():
    document = Document(NEXT + "".join(f"{'  ' * level}- a\n" for level in range(32)) + "\n## Pitfalls\n- Set TZ\n")
    assert document.section("pitfalls").heading == "Pitfalls"
