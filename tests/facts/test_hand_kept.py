"""Facts that people keep by hand, under ids of their own."""

import pytest

OLD = "- id: F-9\n  fact: 每页 50 条\n"


def current(repo):
    return [each["id"] for each in repo.json("fact", "list")["facts"]]


@pytest.mark.parametrize(
    "rest",
    [
        "  fact: 每页 24 条\n  supersedes: F-9",
        "  fact: 每页 24 条\n  Replaces: [f-9]",
        "  fact: 每页 24 条\n  更正: F-9（实测）",
        "  fact: 更正 F-9：每页 24 条",
        "  fact: 每页 24 条（更正F-9）",
        "  fact: 'Correction to F-9: a page holds 24'",
    ],
)
def test_a_correction_counts_as_people_write_it(repo, rest):
    repo.write("FACTS.yaml", f"{OLD}- id: F-10\n{rest}\n")
    assert (current(repo), repo.json("show", "F-9")["state"]) == (["F-10"], "corrected")
    assert "F-9" not in repo.run("check").out


def test_the_old_fact_may_name_its_successor(repo):
    repo.write("FACTS.yaml", f"{OLD}  superseded_by: F-10\n- id: F-10\n  fact: 每页 24 条\n")
    assert current(repo) == ["F-10"]


@pytest.mark.parametrize("rest", ["  fact: 每页 24 条\n  instead_of: F-9", "  fact: Nothing replaces F-9 yet"])
def test_an_unclear_mention_warns_until_it_is_settled(project, rest):
    project.write("FACTS.yaml", f"{OLD}- id: F-10\n{rest}\n")
    assert (len(current(project)), "F-10 names F-9" in project.ok("check")) == (2, True)
    project.ok("fact", "confirm", "F-9")
    assert "F-9" not in project.ok("check")


@pytest.mark.parametrize("line", ["F-9：每页五十条", "**F-9** 每页五十条", "每页五十条（F-9）", "每页 50 条，见 F-9。"])
def test_a_line_that_cites_a_fact_is_that_fact(repo, line):
    repo.write("FACTS.yaml", OLD)
    repo.write("STATUS.md", f"# 状态\n\n## 新增事实记录\n- {line}\n")
    repo.ok("relay", "--summary", "收班")
    assert (current(repo), f"- {line}\n" in repo.read()) == (["F-9"], True)
    new = repo.json("fact", "correct", "F-9", "每页 24 条")["id"]
    repo.ok("relay", "--summary", "再收班")
    assert (current(repo), f"- ~~{line}~~\n" in repo.read()) == ([new], True)


def test_a_typed_line_may_correct_a_fact_or_only_speak_of_one(repo):
    repo.write("FACTS.yaml", OLD + "- id: F-10\n  fact: 需要 Referer 头\n")
    repo.write("STATUS.md", "# 状态\n\n## 新增事实记录\n- 更正 F-9：每页 24 条\n- 与 F-10 不同，镜像站可以直接访问\n")
    repo.ok("relay")
    assert (len(current(repo)), "F-9" in current(repo), "F-10" in current(repo)) == (3, False, True)


def test_the_list_says_when_it_skipped_a_record(repo):
    repo.write("FACTS.yaml", "- text: A page holds 500 rows\n\ttags: [gateway]\n- text: Refunds are rare\n")
    assert "1 damaged record was skipped (FACTS.yaml:" in repo.ok("fact", "list")
    assert len(repo.json("fact", "list")["skipped"]) == 1


@pytest.mark.parametrize("command", [("fact", "add"), ("capture", "--fact")])
def test_pasted_output_comes_with_the_way_back(project, command):
    out = project.ok(*command, "\n".join(f"output line {n}" for n in range(600)))
    project.ok(*out.split("`")[1].split()[1:])
    assert current(project) == []
