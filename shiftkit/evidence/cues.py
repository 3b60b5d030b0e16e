"""The words by which a note shows what it means, in English and Chinese."""

import re
from bisect import bisect
from functools import cached_property, lru_cache


def _any(english: str, chinese: str = "") -> str:
    spaced = "|".join(word.replace("_", " ") for word in english.split())
    return "(?:" + "|".join([rf"(?<![\w-])(?:{spaced})(?![\w-])", *chinese.split()]) + ")"


class _Cue:
    """A pattern that is compiled when it is first used: a write needs few of them, and all take 40 ms."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._pattern, re.IGNORECASE | re.ASCII)

    def match(self, text: str) -> re.Match[str] | None:
        return self._compiled.match(text)

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(text)


_PROSE = """a an and are as at be by can each every for from has have if in is it its new no not now of old on one
only or our so that the their then there these this to was we were when which will with"""
PROSE = frozenset(_PROSE.split())

_KINDS = "function func method class struct interface enum trait constant const variable type"
_KINDS_ZH = "函数 方法 类(?![型似别]) 结构体 接口 常量 变量 类型"
KIND_BEFORE = _Cue(_any(f"{_KINDS} defines declares", f"{_KINDS_ZH} 定义了") + " ?$")
# "Device type" and "payment method" are prose.
KIND_AFTER = _Cue(" ?" + _any("function class struct enum constant"))
DEFINED_AFTER = _Cue(" ?" + _any("is_defined is_declared lives_in", f"{_KINDS_ZH} 定义在 定义于"))
_IS = _any(
    "is are equals defaults? set to of at now currently still the by value", "是 为 等于 默认 设 置 成 值 的 目前 现在"
)
# What may stand between a name and its value.
LINK = rf"(?:[\s`*=:：(（]|{_IS}){{1,12}}"
VALUE_AFTER = _Cue(rf"{LINK}(?:-?\d|[\"'“]|true\b|false\b)")
ONLY_PROSE = _Cue(rf"[,.;](?:\s|$)|\s(?!{_IS}|{_any(f'{_KINDS} in lives true false')})[a-z]")
WORD_AFTER = _Cue(rf"""`? ?(?:[=:：(（] ?|{_IS} ?)+[`'\w\[]| (?!{_any(_PROSE)})[\w-]+(?:$|[.,;])""")
FILE_AFTER = _Cue(r" ?(?:(?:is |are )?in |\(|（|在 ?|位于 ?)`?[\w./-]+\.[a-z]{1,5}\b")

_UNDONE = "removed deleted dropped renamed replaced moved migrated retired reverted superseded"
# A clause with one of these speaks of how things were. "Is removed" tells what the code does, and not what happened.
PAST = _Cue(
    r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bgets )(?<!\bget )"
    + _any(
        f"{_UNDONE} was were had formerly previously originally no_longer any_?more is_gone used_to_(?:be|have|live)",
        """已经?被?(?:删|移|改|废弃|重命名|更名|替换|迁|拆|合并) (?:删除|删掉|移除|去掉|改成|换成|改)了
        曾经? 原来 原先 原名 以前 此前 不再 改名为 更名为""",
    )
)
# After one of these, a sentence speaks of something else.
TURN = _Cue(
    _any("because since but so after which that until unless", "因为 但 所以 由于") + r"|[,，(（]\s*(?:it|this|they)\b"
)
_DID = """added fixed implemented created updated wrote
built(?!_with|_on|_using|_in) made changed refactored merged shipped released finished completed
raised lowered bumped increased reduced switched split extracted introduced rewrote tried upgraded ran"""
# How a line of a log starts.
HAPPENED = _Cue(
    r"[\W_]*(?:\d{4}[-/.年]\d\d?[-/.月]\d|v?\d+\.\d+\.\d+\W*[:：—–-]|(?:(?:I|we) (?:have |just |also )?)?"
    + _any(
        f"{_UNDONE} {_DID} yesterday last_(?:week|month|session)",
        r"已(?!知) 昨天 上周 (?:把|将)?.{0,40}(?:新增|添加|修复|实现|完成)了",
    )
    + ")"
)
_ORDERS = """add create write implement introduce build make define expose extract generate set support remove delete
drop rename replace move migrate split merge convert port switch raise lower bump change increase reduce update upgrade
fix finish complete wire integrate connect enable improve enhance refactor optimize develop design test handle allow
configure document deploy publish run check verify review ensure use show polish expand extend clean investigate"""
_FILLERS = """more all any some better proper properly basic core also into need needs needed system feature
functionality
implementation feat chore docs existing current currently via per up out get file code app data page index main src lib
util ts js py tsx md id should must improvement enhancement handling logic phase week step plan priority critical yet
missing still does simple de la el en que un una los del para con por"""
# Words that any step and any commit may share.
EMPTY_WORDS = " ".join(word for word in f"{_ORDERS} {_PROSE} {_FILLERS}".split() if word not in ("test", "deploy"))
EMPTY_CHINESE = (
    "新增|添加|增加|创建|编写|实现|修复|删除|移除|完成|支持|功能|需要|问题|优化|一个|尚未|还没有?|[的了把将给和与在为]"
)
# No commit finishes these.
NO_WORK = _Cue(r"[\W\d_]*" + _any("read keep git ask wait decide discuss do_not don't never", "阅读 询问 等待 不要"))
UNFINISHED = _Cue(
    _any("wip begin start(?:ed)?_(?:on|to|work) prepare groundwork stubs? part_1", "准备 未完成")
    + r"|^(?:Revert|Plan)\b"
)
REMOVAL = _Cue(r"[\W\d_]*(?:\w+(?:\(.*?\))?!?: )?" + _any("remov(?:e|ed) deleted? drop(?:ped)?", "删除 移除 去掉"))
REPAIR = _Cue(r"[\W\d_]*" + _any("fix(?:e[sd])? hotfix bugfix", "修复 修正"))
FAULT = _Cue(
    _any("fix\\w* bugs? broken errors? fail\\w* crash\\w* wrong issues? debug resolve", "修复 修正 错误 失败 问题")
)
DOCUMENTING = _Cue(_any("document\\w* docs? readme guide changelog", "文档"))
ADDING = _Cue(
    _any(
        "add(?:ed)? create write implement(?:ed)? introduce build make define expose extract generate new set_up feat",
        "新增 添加 增加 创建 新建 编写 实现 引入 补 写 加 建 抽出 支持 追加 作成 実装",
    )
)
REMOVING = _Cue(_any("remove delete drop retire get_rid_of eliminate inline", "删 移除 去掉 废弃 清理 削除"))
REPLACING = _Cue(
    _any(
        "rename replace move migrate split merge convert port switch", "改名 重命名 更名 替换 换成 迁移 移到 挪 拆 合并"
    )
)
SETTING = _Cue(_any("set raise lower bump change increase reduce decrease update upgrade", "改 调 设 提高 降 升"))
FORBIDDING = _Cue(_any("do_not don't never avoid without", "不要 别 禁止 切勿"))
# What follows one of these, up to the next turn of the sentence, is not to be used.
RULING_OUT = _Cue(
    _any(
        r"""(?:do_not|don't|never)(?!_forget|_edit|_modify) avoid instead_of rather_than not(?=(?:_\w+)?_`) no(?=_`)
        prefer\b.*_over deprecated legacy(?=_`) obsolete old(?=_`)""",
        "不要 别用 禁止 切勿 而不是 而非 避免",
    )
    + r"(?:(?!\b(?:use|but|instead|see)\b(?<!not use)(?<!n't use)(?<!never use))[^,，:：—–)]|,(?= *(?:or |and )?`))*$"
)
FOR_EXAMPLE = _Cue(r"(?:\be\.g\.|\bfor example|例如)(?:[^.。;；)）]|\.\w)*$")
VERSION_OF_THEN = _Cue(_any("against since before until after from in than to as_of tested_(?:with|on)") + r" [`*]*$")
REQUIRING = _Cue(_any("require\\w* prerequisites? needs?", "要求 需要"))
MANNER = _Cue(r"[`() ]*" + _any("twice again without before after until unless while more_than", "两次 之前 之后"))
RULED_OUT = _Cue(r"[`() ]*(?:is |are )?" + _any("deprecated forbidden banned obsolete not_allowed", "已?废弃 禁用"))
RULED_OUT_BELOW = _Cue(
    r"[\W\d]*" + _any("anti-?patterns? don'?ts? do_not never avoid forbidden deprecated", "禁止 不要")
)
# Between a verb and the very thing that it makes, and after that thing.
_PREPOSITIONS = "to for in into of on with from at by using via under inside when that which so as around against"
_WHAT = "files? folder directory module script command target flag option helper component hook page endpoint test"
MAKING = _Cue(
    _any(
        "add create write implement introduce define extract generate build",
        "新增 添加 增加 创建 新建 编写 实现 写 加 追加 作成",
    )
    + rf"(?:[\s*:：,、]++|`++|一个|和|[\w/-]+\.\w+\b|(?!{_any(_PREPOSITIONS)})[a-z]+\b){{0,10}}$"
)
CREATING = _Cue(
    r"[\W\d]*(?:T\d+ (?:\[\w+\] )*)?" + _any("created? write", "创建 新建 编写") + r"(?: (?:a|the|new|file))* ?`?$"
)
# What a note names here may be an example, or yet to be made.
IMAGINED = _Cue(
    _any("e\\.g examples? such_as like your will if", "例如 创建 新建 生成")
    + "|"
    + _any("creates? add new generate[sd]? outputs? writes?")
    + r"(?!.*\b(?:using|via|edit)\b)"
)
TO_MAKE = _Cue(_any("missing to_(?:create|add|write) new_files", "待创建 缺少 新建"))
RENAMING_TO = _Cue(_any("rename move", "改名 重命名 更名 移") + r".*(?:\bto|为|成|到|→) ?`*$")
THING_ENDS = _Cue(rf"[`*]*(?:\(\))?`* ?(?:$|[^\w\s`*'/]|{_any(f'{_PREPOSITIONS} {_KINDS} {_WHAT} and yet')})")
NONE_YET = _Cue(_any("there_is_no there's_no has_no have_no no", "还没有 尚无 暂无 缺少") + " ?`*$")
NOT_THERE = _Cue(
    r"[`*() ]*"
    + _any(
        "is_missing does(?:_not|n't)_exist is_not_(?:yet_)?(?:implemented|written|created)", "尚未实现 未实现 还不存在"
    )
)
ELSEWHERE = _Cue(
    _any(
        "will planned upstream generates? generated outputs? e\\.g no other_repo\\w* server",
        "生成 输出 上游 将要 例如 不存在",
    )
)
BRANDS = frozenset(f"{name}.js" for name in ("node", "next", "vue", "nuxt", "three", "react", "express", "d3", "chart"))
# Something is missing or broken, and so may one day be mended.
GAP = _Cue(
    _any(
        r"""not_yet yet_to (?<!catch_)(?<!detect_)(?<!find_)missing
        lacks? still_needs? needs?_(?:to_be|for|an?|more) todo unimplemented
        not_(?:been_)?(?:implemented|integrated|supported|wired|built|started|done|handled|tested|covered|exposed)
        (?:has|have|is|are)_no (?:does|do)(?:_not|n't)_(?:exist|support|handle|work)
        no_[\w/-]+(?:_\w+)?_(?:yet|exists?|implemented)
        is_broken""",
        "尚未 还没 还不 暂不 暂无 缺少 未实现 未完成 未暴露 未接入 不支持 待实现 待补 需要加 没有",
    )
    + r"|❌|^\W*no\s(?!.{0,40}(?:needed|required|allowed))"
)


def clause_at(text: str, position: int) -> tuple[int, int]:
    """Where the sentence, or the part between semicolons, that holds this position starts and ends."""
    breaks = _breaks(text)
    at = min(bisect(breaks, position), len(breaks) - 1)
    return breaks[at - 1], breaks[at]


@lru_cache(1024)
def _breaks(text: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer(r"[.!?;](?=\s)|[。；！？]", text)), len(text)]


@lru_cache(1024)
def without_code(text: str) -> str:
    """The same length, so that places in it still hold."""
    return re.sub(r"`[^`]*`", lambda span: "`" * len(span[0]), text)
