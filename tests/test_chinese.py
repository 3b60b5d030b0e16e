"""A Chinese project's day has no English on screen, apart from names and commands."""

import re
import shlex

import pytest

STATUS = """\
# 菜谱小站

> 收集家常菜谱，每周发一期。

## 一、今日全量进展

1. 首页改版完成

## 二、新增事实记录

- F-002：每页显示二十道菜（更正 F-001）

## 三、待用户拍板

| # | 期限 | 是什么 | 细节 | 拍什么 | 建议 |
|---|------|--------|------|--------|------|
| 1 | 2026-02-27 | 续订图库 | 月底到期 | 续 / 不续 | 续 |
| 2 | 不急 | 开放评论 | 需要有人值守 | 开 / 不开 | 不开 |

## 四、下一步

1. **P0** 补上川菜的配图
2. **P1** 删掉旧版首页
3. **P1** 发布新一期
4. **P2** 等用户拍板 #2 后加上评论框

## 五、环境坑

- 图片服务夜里会限流
- 图片服务不认大写的扩展名
"""
FACTS = """\
facts:
  - id: F-001
    date: 2026-02-01
    fact: 每页显示五十道菜
  - id: F-002
    date: 2026-02-20
    fact: 每页显示二十道菜
    supersedes: F-001
"""
AGENT = """\
cat > "$(dirname "$0")/提示词-$SHIFTKIT_ROUND"
case $SHIFTKIT_ROUND in
1) echo 麻婆豆腐 >> 菜单.md; shiftkit capture --close 川菜 --done 配图齐了;;
2) rm 菜单.md;;
3) shiftkit ask 可以删掉旧版首页吗 --details 夜里不能删文件;;
esac
"""
DAY = """\
open --full
check
decide
decide "1: 按建议" --quote 续吧
open --full
ask 用哪个图标 --details 都在设计稿里 --option 锅 --option 碗 --recommend A --why 好认 --due 03-15
show {q}
probe add 自检 true
probe
capture --done 校对了菜名 --fact 每周五发刊 --next 整理素菜
capture --pitfall 预览要清缓存 --tried 换图床没用 --unverified 改了字号
rule add 标题不加表情 --quote 别加表情 --source 群聊
rule list
night plan
night run --command "sh {agent}" --rounds 3 --until 明早七点
open
night adopt
relay --summary 配图补齐了
show {r}
search 图片
fact list --all
show F-001
review request 文案 --product 菜单.md --requirement 简短
review check 文案
review record 文案 --report {report} --reviewer 小李
review approve 文案 --quote 可以
spend propose 封面 --quantity 2 --model 画师 --estimate 10 --unit 元
spend authorize --limit 10 --unit 元 --quote 批了
spend reserve 封面 --cost 3 --gate 文案
spend status
open --full
spend settle {p} --charge 2
show {p}
offer --to 小李 --summary 校对菜单 --artifact 菜单.md --artifact app.py --acceptance 没有错字 --probe 自检 --priority 高
open --agent 小李
accept {h} --agent 小李
complete {h} --agent 小李 --summary 校完了 --artifact 菜单.md
inbox
verify {h} --criterion 1
show {h}
setup claude codex --agents
open --full
open --all
log
log --since {r}
relay
"""
MISTAKES = """\
opn
open --full=3
capture --close 没有这一步
decide 9A --quote 第九个
show 没有
fact add
night run --until 下午
accept {h}
spend settle {p} --charge 5
verify {h}
"""
NAMES = {
    "shiftkit",
    "git",
    "main",
    "MCP",
    "Claude",
    "Code",
    "Codex",
    "PASS",
    "MISSING",
    "SHA",
    "A",
    "B",
    "T",
    "Z",
    "TEXT",
    "opn",
}
ID = r"\b([a-z])-[0-9a-z]{10}\b"
# Commands, flags, paths, ids, commits and the owner's own marks.
LITERAL = rf"`[^`]*`|(?m:^ +shiftkit .*)|--[a-z-]+|[\w.*/-]*[./][\w.*/:,-]*[\w*/]|{ID}|\b[0-9a-f]{{7}}\b|\b[FP]-?\d+"
HAN = r"\u4e00-\u9fff，。；：、（）“”"


def faults(text):
    """The lines that have an English word, or ASCII punctuation that stands beside Chinese or sets words apart."""
    found = []
    for line in text.splitlines():
        # `file:line: ` is the form that editors follow, and `shiftkit: ` starts every error.
        prose = re.sub(LITERAL, "0", re.sub(r"^(?:shiftkit|\S+:\d+): | \(f-\w+\)$|\[x\]", "", line), flags=re.ASCII)
        english = set(re.findall(r"[A-Za-z]+", prose)) - NAMES
        if english or re.search(rf'[{HAN}] ?[,;:()"]|[,;:()"] ?[{HAN}]|[,;:] | \(', prose):
            found.append(line)
    return found


@pytest.mark.parametrize(
    "line", ["已预留, 3 元", "之后:", "封面 (first)", "下一步：补图 (另有 2 项)", "自检：pass", "a.py, b.py 有变动"]
)
def test_a_fragment_of_english_is_caught(line):
    assert faults(line) == [line]


@pytest.fixture
def site(repo):
    for name, text in (("STATUS.md", STATUS), ("FACTS.yaml", FACTS), ("菜单.md", "回锅肉\n")):
        repo.write(name, text)
    repo.commit("手写的记录")
    return repo


def test_a_day_in_chinese(site, tmp_path):
    agent, report = tmp_path / "agent.sh", tmp_path / "报告.md"
    agent.write_text(AGENT, encoding="utf-8")
    report.write_text("结论：PASS\n", encoding="utf-8")
    known, screen = {"agent": agent.as_posix(), "report": shlex.quote(str(report))}, []
    for commands, is_mistake in ((DAY, False), (MISTAKES, True)):
        for line in commands.splitlines():
            result = site.run(*shlex.split(line.format_map(known)), agent="小王")
            assert bool(result.code) == (is_mistake or line.startswith("review check")), (line, result)
            screen.append(result.out + result.err)
            if not is_mistake and not line.startswith(("open", "log", "search", "show", "fact", "night")):
                known |= {found[1]: found[0] for found in re.finditer(ID, result.out.partition("\n")[0], re.ASCII)}
    prompts = [path.read_text(encoding="utf-8") for path in tmp_path.glob("提示词-*")]
    assert len(prompts) == 3
    assert not (found := faults("\n".join((*screen, *prompts)))), "\n".join(found)


def test_settings_that_cannot_be_read_are_reported_in_the_language_of_the_status_file(site):
    site.write("shiftkit.toml", "x = \n")
    assert "不是有效的 TOML" in site.run("open").err
    assert "not valid TOML" in site.run("open", env={"SHIFTKIT_LANG": "en"}).err


def test_notes_are_compared_on_whole_words(site):
    site.ok("capture", "--fact", "图片很大")
    assert "对照关于 图片服务 的 2 条记录" in site.ok("night", "plan")


def test_a_step_waits_until_its_own_question_is_answered(site):
    def waiting():
        return "[还不能开始] **P2**" in site.ok("open", "--full")

    assert waiting()
    site.ok("decide", "1: 按建议", "--quote", "续吧")
    assert waiting()
    site.ok("decide", "2A", "--quote", "开吧")
    assert not waiting()
