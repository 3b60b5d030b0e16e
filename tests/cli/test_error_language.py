import asyncio
import json
import subprocess
import sys
import zipfile

import pytest
from mcp import Client

from shiftkit import BadInput, Project
from shiftkit.fronts.mcp.server import Server
from tests.support import CHECKOUT

BOTH = ("log", "r-7d2k", "--since", "2d")
ENGLISH, CHINESE = "give a relay's id or --since, not both", "交班编号和 --since 只能给一个"


@pytest.fixture
def chinese(repo):
    repo.ok("init", "--language", "zh")
    return repo


def test_a_chinese_project_gets_its_error_in_chinese_with_the_same_code(chinese):
    for env, message in (({}, CHINESE), ({"SHIFTKIT_LANG": "en"}, ENGLISH)):
        result = chinese.run(*BOTH, "--json", env=env)
        assert (result.code, result.err) == (2, f"shiftkit: {message}\n")
        assert json.loads(result.out) == {"error": {"code": "bad_input", "message": message}}


def test_the_language_is_that_of_the_project_named_even_when_the_command_is_mistyped(chinese):
    elsewhere = type(chinese).create(chinese.path.parent / "elsewhere")
    assert "no such command" in elsewhere.run("opne").err
    assert "没有命令 'opne'" in elsewhere.run("opne", "--project", chinese.path).err
    assert CHINESE in elsewhere.run(*BOTH, f"--project={chinese.path}").err


@pytest.mark.parametrize(
    ("command", "english", "translated"),
    [
        ("open --ful", "No such option: --ful (Possible options: --all, --full); see", "没有选项 --ful（也许是："),
        ("open --zzz", "No such option: --zzz; see `shiftkit open --help`", "没有选项 --zzz；参见"),
        ("show", "Missing argument 'ID'; see", "缺少参数 'ID'"),
        ("fact retract f-7d2k", "Missing option '--why'; see", "缺少选项 '--why'"),
    ],
)
def test_a_wrong_or_missing_option_is_told_in_either_language(chinese, command, english, translated):
    assert translated in chinese.run(*command.split()).err
    assert english in chinese.run(*command.split(), env={"SHIFTKIT_LANG": "en"}).err


def test_a_project_that_cannot_be_read_leaves_it_to_the_environment(repo):
    assert "nowhere is not a folder" in repo.run("open", "--project", "nowhere").err
    assert "nowhere 不是文件夹" in repo.run("open", "--project", "nowhere", env={"SHIFTKIT_LANG": "zh_CN"}).err


def test_looking_for_the_language_writes_nothing(repo):
    repo.write("STATUS.md", "# 项目\n\n## AI 下一步\n\n- [ ] 导出\n")
    before = sorted(repo.path.rglob("*"))
    assert "没有命令" in repo.run("opne").err
    assert sorted(repo.path.rglob("*")) == before


def test_the_library_keeps_to_english(chinese):
    with pytest.raises(BadInput) as raised:
        Project(chinese.path).setup(user=True, private=True)
    assert raised.value.message == str(raised.value) == "--user and --private are two scopes; choose one"


def test_the_start_hook_says_in_chinese_why_there_is_no_briefing(chinese):
    chinese.write("shiftkit.toml", "[broken")
    hook = chinese.spawn("hook", "--shell", "claude", env={"SHIFTKIT_LANG": "zh"}, stdin=subprocess.PIPE)
    answer = json.loads(hook.communicate('{"hook_event_name": "SessionStart"}')[0])
    assert answer["hookSpecificOutput"]["additionalContext"].startswith("shiftkit：没有简报：shiftkit.toml")


def test_an_mcp_tool_fails_in_chinese(chinese):
    async def call():
        async with Client(Server(chinese.path)) as client:
            return await client.call_tool("relay_capture", {"sumary": "x"})

    result = asyncio.run(call())
    assert result.is_error
    assert "没有参数 `sumary`" in result.content[0].text


def test_a_wheel_speaks_chinese_from_its_own_catalogue(chinese, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path / "dist"]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    [wheel] = (tmp_path / "dist").iterdir()
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    # A changed word shows that the catalogue in use is the wheel's, and not the checkout's.
    catalogue = tmp_path / "site" / "shiftkit" / "locale" / "zh.mo"
    catalogue.write_bytes(catalogue.read_bytes().replace("只能给一个".encode(), "只可给一个".encode()))
    env = {"PYTHONPATH": str(tmp_path / "site")}
    assert chinese.spawn("fact", "list", env=env).communicate() == ("还没有事实记录。\n", "")
    assert "只可给一个" in chinese.spawn(*BOTH, env=env).communicate()[1]
