"""Questions that the owner keeps in their own way."""

import pytest

NOW = "2026-12-30T10:00:00Z"
HEAD = "# 状态\n\n## 三、待用户拍板\n\n"
TABLE = """| 编号 | 期限 | 是什么 | 细节 | 拍什么 | 建议 |
|---|---|---|---|---|---|
| 4 | 1-5 | 加字幕 | 每集多一小时 | A 加 / B 不加 | A，海外观众多 |
| 7 | 不急 | 换片头 | 旧的太长 | 何时换 | 下一季 |
"""
LIST = """4. **加字幕**（1月5日前）
   - 细节：每集多一小时
   - 拍什么：加 / 不加
   - 建议：加，海外观众多
7. **换片头**（期限：不急）
   - **细节**：旧的太长
   - 建议：下一季
"""
HEADINGS = """### #4 加字幕
期限：2027/1/5
细节：每集多一小时
A. 加（推荐）
B. 不加

### 问题 7：换片头
- 建议：下一季
"""
WRAPPED = """4. 加字幕 (deadline: 2027-01-05)
   细节：每集多一小时
   A、加（推荐）
   B、不加
7. 换片头
   建议：下一季
"""
FORMS = pytest.mark.parametrize("typed", [TABLE, LIST, HEADINGS, WRAPPED], ids=["table", "list", "headings", "wrapped"])


def answers(repo, *typed):
    return [
        (each["title"], each["answer"]) for each in repo.json("decide", *typed, "--quote", "好", now=NOW)["answers"]
    ]


@FORMS
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_they_keep_their_numbers_deadline_parts_and_options(repo, typed, ending):
    repo.write("STATUS.md", (HEAD + typed).replace("\n", ending))
    first, second = repo.json("decide", now=NOW)["questions"]
    assert [first[key] for key in ("number", "title", "due", "details")] == [4, "加字幕", "2027-01-05", "每集多一小时"]
    assert ([option["text"] for option in first["options"]], first["recommendation"]) == (["加", "不加"], "A")
    assert [second[key] for key in ("number", "title", "due", "recommendation")] == [7, "换片头", None, "下一季"]


@FORMS
def test_an_answer_lands_on_the_owners_number(repo, typed):
    repo.write("STATUS.md", HEAD + typed)
    assert answers(repo, "7 按建议") == [("换片头", "下一季")]
    assert ("旧的太长" in repo.read(), "每集多一小时" in repo.read()) == (False, True)
    assert answers(repo, "4B") == [("加字幕", "不加")]


@pytest.mark.parametrize("said", ["都按建议", "4 按建议；7 按建议办", "4 选A; 7 as recommended"])
def test_several_answers_in_the_owners_words(repo, said):
    repo.write("STATUS.md", HEAD + TABLE)
    assert answers(repo, said) == [("加字幕", "加"), ("换片头", "下一季")]


def test_as_recommended_is_not_guessed(repo):
    repo.write("STATUS.md", HEAD + "1. 用哪首曲子？\n2. 何时发布？\n")
    assert [repo.run("decide", said, "--quote", said).code for said in ("按建议", "1 按建议")] == [2, 2]


def test_an_answer_typed_into_its_column_is_recorded(repo):
    repo.write(
        "STATUS.md", HEAD + "| # | 问题 | 答复 |\n|---|---|---|\n| 2 | 用哪首曲子 | 钢琴 |\n| 3 | 何时发布 | |\n"
    )
    assert "用哪首曲子 → 钢琴" in repo.ok("capture")
    assert [each["number"] for each in repo.json("decide")["questions"]] == [3]
