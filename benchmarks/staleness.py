"""How well notes that turned false are told from those that stayed true, on a real repository.

    python -m benchmarks.staleness REPOSITORY OLD NEW [-v]

Writes plain sentences about the definitions at commit OLD, moves the code to NEW, and runs `shiftkit check`. What is
true is worked out here, by Python's `ast` or by the top-level lines of formatted Go and TypeScript, and with none of
shiftkit's own code. Nothing in the repository is run.
"""

import argparse
import ast
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

NOTES = "BENCHMARK_NOTES.md"
NOT_SOURCE = re.compile(r"(^|/)(tests?|testdata|examples?|docs?|benchmarks?|\.\w+)/|[._]test\.|\.d\.ts$")
TOP_LEVEL = {
    ".go": r"(?m)^(?:(func) |(type) |(const|var) )(\w+)(?: = (.*))?",
    ".ts": r"(?m)^(?:export |  export )?(?:async |abstract )?"
    r"(?:(function) |(class|interface|type|enum) |(const) )(\w+)(?: = (.*))?",
}
LITERAL = re.compile(r"""\d+(\.\d+)?|"[\w./:+-]{3,40}"|'[\w./:+-]{3,40}'""")
SENTENCES = {
    "exists": ("The {kind} {name} is part of the design.", "Read `{name}` first.", "{chinese} {name} 很重要。"),
    "place": ("The {kind} {name} is defined in {path}.", "`{name}` lives in `{path}`.", "{name} 定义在 {path} 中。"),
    "value": ("{name} is {value}.", "`{name}` is set to `{value}`.", "{name} 的值是 {value}。"),
    "file": ("Much of the logic is in {path}.", "See `{path}`.", "主要逻辑在{path}里。"),
}
CHINESE = {"function": "函数", "type": "类型", "constant": "常量"}


class Definition(NamedTuple):
    name: str
    kind: str
    path: str
    value: str


def git(folder: Path, *args: str) -> None:
    who = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgSign=false")
    subprocess.run(["git", *who, *args], cwd=folder, check=True, capture_output=True)


def python_definitions(nodes: list[ast.stmt], path: str) -> list[Definition]:
    found = []
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found.append(Definition(node.name, "type" if isinstance(node, ast.ClassDef) else "function", path, ""))
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                found.append(Definition(target.id, "constant", path, ast.unparse(node.value)))
        elif isinstance(node, ast.If | ast.Try):
            found += python_definitions(node.body + node.orelse, path)
    return found


def definitions_in(path: str, text: str) -> list[Definition]:
    if path.endswith(".py"):
        return python_definitions(ast.parse(text).body, path)
    if path.endswith(".go"):
        group = r"(?ms)^(const|var|type) \($(.*?)^\)"
        text = re.sub(group, lambda found: re.sub(r"(?m)^\t(\w+) *", rf"{found[1]} \1 ", found[2]), text)
    return [
        Definition(name, "function" if function else "type" if kind else "constant", path, value.split(" //")[0])
        for function, kind, _, name, value in re.findall(TOP_LEVEL[Path(path).suffix], text)
    ]


def survey(tree: Path, suffix: str) -> tuple[list[str], list[Definition]]:
    paths = sorted(path.relative_to(tree).as_posix() for path in tree.rglob(f"*{suffix}"))
    return paths, [each for path in paths for each in definitions_in(path, (tree / path).read_text("utf-8"))]


def claims(paths: list[str], definitions: list[Definition]) -> list[tuple[str, Definition]]:
    """About every source file, and every name in one that no other place defines."""
    count = Counter(each.name for each in definitions)
    unique = [each for each in definitions if count[each.name] == 1 and len(each.name) > 2]
    unique = [each for each in unique if not NOT_SOURCE.search(each.path)]
    return [
        *(
            ("file", Definition("", "function", path, ""))
            for path in paths
            if "/" in path and not NOT_SOURCE.search(path)
        ),
        *((claim, each) for claim in ("exists", "place") for each in unique),
        *(("value", each) for each in unique if LITERAL.fullmatch(each.value)),
    ]


def fits(spelt: str, path: str) -> bool:
    """A name alone fits in any folder. A whole path fits only where it says."""
    return spelt == (path if "/" in spelt else Path(path).name)


def holds(claim: str, old: Definition, tree: Path, definitions: list[Definition]) -> bool:
    same = [each for each in definitions if each.name == old.name]
    if claim == "file":
        return any(fits(old.path, path.relative_to(tree).as_posix()) for path in tree.rglob(Path(old.path).name))
    if claim == "place":
        return any(fits(old.path, each.path) for each in same)
    return any(claim == "exists" or each.value.strip("\"';") == old.value.strip("\"';") for each in same)


def measure(repository: Path, old: str, new: str, tree: Path, *, verbose: bool) -> Counter[tuple[bool, bool]]:
    """The notes by whether they turned false, and whether they were marked."""
    git(tree.parent, "clone", "-qsn", str(repository), str(tree))
    git(tree, "checkout", "-qB", "benchmark", old)
    suffix = max((".py", ".ts", ".go"), key=lambda each: len(list(tree.rglob(f"*{each}"))))
    made = claims(*survey(tree, suffix))
    lines = [
        SENTENCES[claim][number % 3].format(**each._asdict(), chinese=CHINESE[each.kind])
        for number, (claim, each) in enumerate(made)
    ]
    (tree / NOTES).write_text("".join(f"- {line}\n" for line in lines), "utf-8")
    git(tree, "add", "-f", NOTES)
    git(tree, "commit", "-qm", "Write notes")
    git(tree, "merge", "-q", "--no-edit", new)
    command = [sys.executable, "-m", "shiftkit", "check", NOTES, "--json"]
    stale = json.loads(subprocess.run(command, cwd=tree, capture_output=True, check=False).stdout)["stale"]
    marks = {each["line"]: each["reason"] for each in stale if each["grade"] == "outdated"}
    _, definitions = survey(tree, suffix)
    count: Counter[tuple[bool, bool]] = Counter()
    if verbose:
        print(
            "turned false:", dict(Counter(claim for claim, each in made if not holds(claim, each, tree, definitions)))
        )
    for number, (claim, each) in enumerate(made, 1):
        is_false = not holds(claim, each, tree, definitions)
        count[is_false, number in marks] += 1
        if verbose and is_false != (number in marks):
            print("missed:" if is_false else "wrong:", lines[number - 1], marks.get(number, ""))
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the notes that were judged wrongly")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        count = measure(args.repository.resolve(), args.old, args.new, Path(scratch, "tree"), verbose=args.verbose)
    hits = count[True, True]
    print(f"{count.total()} notes; right {hits}/{hits + count[False, True]}, caught {hits}/{hits + count[True, False]}")


if __name__ == "__main__":
    main()
