import json
import subprocess
import sys
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit.base.messages import Language
from shiftkit.status.document import Document
from shiftkit.status.markdown import lay_out
from shiftkit.status.outline import Outline, item_key
from shiftkit.status.reader import read_outline


def cases(listing):
    return listing.split("|")


def steps(text):
    return [step.text for step in Document(text).steps()]


@pytest.mark.parametrize(
    "heading",
    cases(
        "🚀 What's Next|5. Que falta|Next — Phase 4 (Week 6)|✅ Next Steps|Phase 3 (next)|Status & next steps|"
        "TODO:|Phase 1 ✅ — next steps|Suggested next steps|三、下一步计划|待辦事項|次にやること（優先順）|"
        "다음 세션에서 할 일|남은 작업|Следующие шаги|Что осталось сделать|NÄCHSTE SCHRITTE|Offene Punkte|"
        "Proximos passos (em ordem)|Pendências|Reste à faire|Prossimi passi|Volgende stappen|Następne kroki|"
        "Sonraki Adımlar|Bước tiếp theo"
    ),
)
def test_headings_for_steps(heading):
    assert steps(f"# Mill\n\n## About\n- grain\n\n## {heading}\n- oil the wheel\n") == ["oil the wheel"]


@pytest.mark.parametrize(
    "heading",
    cases(
        "Next.js version|Todo app layout|Pinned decisions|Don't do|Definition of done|Next steps (all done)|"
        "Next steps (archived)|Previous next steps|To resume development|完了条件|Completed this week|"
        "Чего не делать"
    ),
)
def test_look_alikes(heading):
    assert steps(f"# Mill\n\n## {heading}\n- oil the wheel\n") == []


@pytest.mark.parametrize(
    "entry",
    cases(
        "Sieb erledigt|Sieve, done|**Phase 3 complete** - see the log|All planned work is complete.|"
        "[x] a|[X] a|[-] a|［x］a|✅ a|a ✔️|~~a~~ last week|**~~a~~**|P1 ~~a~~|a — DONE|a (done 2026-03-02)|"
        "DONE: a|[done] a|**a** ✅ see the log|a - fixed in 3f2a|Sieve: erledigt|Сито — готово|"
        "**[СДЕЛАНО вчера]** сито|체 교체 (완료)|체 교체 완료|Peneira — concluído|Tamiz (hecho)|Tamis FAIT|"
        "换筛子——已完成|【済】ふるい|a — DONE, moved to the shed|None|无。|(none yet)|a\n  - Status: done|"
        "a\n  - [x] b\n  - [x] c"
    ),
)
def test_finished_entries_are_not_offered(entry):
    assert steps(f"## Next\n- {entry}\n- open\n") == ["open"]


@pytest.mark.parametrize(
    "entry",
    cases(
        "Auftrag als erledigt|Get the sieve done|"
        "Complete the form|Check that the import is done|Sieve — not done|Sieve (half done)|"
        "Sieve: done, but untested|Sieve (80% complete)|完成筛子的测试|테스트 완료 후 배포|"
        "Show ✅ beside paid orders|Handle `DONE`|Fixed-width font|Steel sieve — ✅ recommended|"
        "None of the gears fit: order more|🔄 Sieve"
    ),
)
def test_open_entries_that_mention_being_done(entry):
    assert steps(f"## Next\n- {entry}\n") == [entry]


LAYOUTS = {
    "front matter": "---\nnext: no\n---\n## Next\n- a\n",
    "setext": "Mill\n====\n\nNext steps\n----------\n* a\n",
    "no space": "##Next\n+ a",
    "carriage returns": "# M\r## Next\r\n1) a\r",
    "full width": "＃＃\u3000下一步\n１．a\n",
    "dot bullet": "\ufeff## Next\n•\ta\n",
    "bold label": "# M\n\n**Done:**\n- x\n**Next steps:**\n- a\n\nThanks.\n- x\n",
    "inline label": "# M\n\n**State:** fine\n**Next:** a\n",
    "bullet label": "## Status\n- Next steps:\n  - a\n- Branch: main\n",
    "table": "## Next\n| # | Task | Status |\n|--|--|--|\n| 1 | x | Done |\n| 2 | a | open |\n",
    "prose": "## Next\na\n\n*Updated on Monday*\n",
    "sub-heading": "## Next\n### x ✅\nwhy\n### a\nwhy\n",
    "finished block": "## Next\n### Phase 1 Complete\n- x\n### Phase 2\n- a\n",
    "criteria": "## Next\n- a\n\nAcceptance:\n- x\n",
    "fence": "```\n## Next\n- x\n```\n## Next\n- a\n",
    "comment": "## Next\n<!--\n- x\n-->\n- a <!-- note -->\n",
    "unclosed fence": "## Run\n```\nmake\n\n## Next\n- a\n",
    "unclosed comment": "<!-- draft\n\n## Next\n- a\n",
    "details": "## Next\n<details><summary>Done</summary>\n- x\n</details>\n\n### Soon\n- a\n",
    "newest last": "## 2026-03-01\n### Next\n- x\n## 2026-03-02\n### Next\n- a\n",
    "newest first": "## Session 12\n### Next\n- a\n## Session 9\n### Next\n- x\n",
    "appended update": "## Next\n- x\n## Update, March 2, 2026\n### Next\n- a\n",
    "loose boxes": "# M\n## Wheel\n- [x] x\n- [ ] a\n- x\n## Definition of done\n- [ ] x\n",
    "telling title": "# TODO\n\n- a\n\n## Done\n- x\n",
    "plain text": "Mill\n\nDONE\n- x\n\nNEXT STEPS\n- a\n",
    "comment closed by a later one": "<!-- draft\n\n## Next\na\n",
    "work in hand": "# M\n## In progress\n- [ ] a\n## Done\n- x\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    assert steps(LAYOUTS[layout]) == ["a"]


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_takes_new_steps_and_ticks(layout, first):
    document = Document(LAYOUTS[layout])
    (old,) = document.steps()
    grown = document.add("next", ["new"], Language.EN, first=first)
    assert steps(grown.text) == (["new", old.text] if first else [old.text, "new"])
    ticked = document.tick(old)
    assert ticked.steps() == ()
    assert item_key(old.text) in {item_key(item.text) for item in ticked.items("next")}


def test_strong_headings_and_checkboxes_come_before_ideas():
    assert steps("## Backlog\n- c\n## To do\n- b\n## Next\n- a\n") == ["a", "b", "c"]
    assert steps("## Wheel\n- [ ] a\n## Future ideas\n- b\n") == ["a", "b"]


def test_wrapped_lines_and_children():
    (item,) = Document("## Next\n1. one\n   two\n   - child\n     - deep\n\n   ```\n   # x\n   ```\n\nEnd.\n").steps()
    assert (item.text, item.children, item.start, item.end) == ("one two", ("child",), 1, 9)


def test_the_users_map_wins():
    outline = read_outline("## Next\n- x\n## 2. Sawdust\n- a\n", {"sawdust": "next", "Next": None})
    assert [item.text for item in outline.items] == ["a"]


def test_index_rows():
    (item,) = Document("## Key files\n| File | Use |\n|--|--|\n| `mill.py` | entry |\n").items("index")
    assert item.text == "`mill.py`: entry"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("## AI 下一步\n- oil the wheel now\n", "zh"),
        ("## Next\n- 给水车上油\n", "zh"),
        ("## 残課題\n- 水車に油をさす\n", "en"),
    ],
)
def test_language(text, language):
    assert Document(text).language == language


def test_conflict_markers_count_outside_fences_only():
    marked = "<<<<<<< ours\n- a\n=======\n- b\n>>>>>>> theirs\n"
    assert (Document(f"## Next\n{marked}").conflict_line, steps(f"## Next\n{marked}")) == (2, ["a", "b"])
    assert Document(f"```\n{marked}```\n").conflict_line is None


def test_a_cached_outline_needs_no_parser():
    text = "# M\n\nGoal: flour\n\n## Next\n- a\n  - b\n"
    outline = read_outline(text, {})
    assert Outline.from_json(json.loads(json.dumps(outline._asdict()))) == outline
    code = (
        "import sys, shiftkit.status.document; print({'markdown_it', 'shiftkit.status.vocabulary'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Now\n- The wheel is off its axle\n\n## Next\n- Refit it\n", ["Refit it"]),
        ("## Now\n- [ ] Lift the wheel\n\n## Next\n- Refit it\n", ["Lift the wheel", "Refit it"]),
        ("## Now\n- [ ] Lift the wheel\n\n## Later\n- Refit it\n", ["Lift the wheel", "Refit it"]),
        ("## Next\n- Sieve (already wired)\n- Belt: already-shipped\n- Gear (already bent)\n", ["Gear (already bent)"]),
        ("# Mølle\n\n## Mangler\n1. Smør hjulet\n", ["Smør hjulet"]),
        ("## Next\nAll done, nothing left.\n", []),
        ("## Next\n- Refit it\n\n## Prior session\n### Open items\n- Lift the wheel\n", ["Refit it"]),
    ],
)
def test_state_is_told_from_work(text, expected):
    assert steps(text) == expected


PIECES = """
# A|## B #|  ## D|- a|- [x] b|- `c`|- d -->|  - e|1. f|> q|text|Goal: g|```|- ```|---|===|<!-- x -->|<!--|-->|\tz
""".strip().split("|")


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, *["## F", "- g", ""] * 4]), max_size=10))
def test_the_skeleton_is_laid_out_as_the_whole_text_is(lines):
    with mock.patch("shiftkit.status.markdown._skeleton", lambda all: (all, list(range(len(all) + 1)))):
        whole = lay_out(lines)
    assert lay_out(lines) == whole


def test_a_stranded_table_row_is_no_question():
    assert Document("## Open questions\n\nSee the plan.\n\n---\n\n| 2026-04-02 | fixed |\n").items("decisions") == ()
