import pytest

from shiftkit.base import cmd


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_lines_in_utf8_and_in_the_code_page_are_both_read(size):
    data = "通过\r\n".encode() + "3 个测试失败\r\n".encode("gbk") + "完成".encode()
    decoder = cmd.MixedDecoder("gbk")
    assert "".join(decoder.decode(data[at : at + size]) for at in range(0, len(data), size)) == (
        "通过\r\n3 个测试失败\r\n完成"
    )


@pytest.mark.parametrize(
    ("command", "lacks"),
    [
        ("pytest -q", False),
        ('"my tools/check" --all', False),
        ("@echo.", False),
        ("%PYTHON% -m pytest", False),
        ("tox || pytest", False),
        ("tox -e py", True),
        ("./check.sh", True),
    ],
)
def test_a_missing_program_is_told_from_a_failing_one(repo, command, lacks):
    repo.write("bin/pytest.EXE", "")
    repo.write("my tools/check.CMD", "")
    assert cmd.lacks_program(command, repo.path, {"PATH": str(repo.path / "bin")}) == lacks
