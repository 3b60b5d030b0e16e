"""Every message has its Chinese, and nothing that a user reads goes around the catalogue."""

import ast
import io
from string import Formatter

import pytest
from babel.messages import pofile

from scripts import messages

# The calls whose text a user reads, and the position of that argument.
TAKE_A_MESSAGE = {"ShiftkitError": 0, "Refused": 0, "BadInput": 0, "MachineError": 0, "machine_errors": 0, "Finding": 2}


def placeholders(*templates):
    return {name for template in templates for _, name, _, _ in Formatter().parse(template) if name is not None}


def as_tuple(texts):
    return (texts,) if isinstance(texts, str) else tuple(texts or ("",))


def faulty_translations(catalogue):
    for message in filter(lambda message: message.id, catalogue):
        english, chinese = as_tuple(message.id), as_tuple(message.string)
        where = message.locations[0][0] if message.locations else ""
        if message.fuzzy or not all(chinese):
            yield f"{where}: no translation of {english[0]!r}"
        elif any(placeholders(text) != placeholders(*english) for text in chinese):
            yield f"{where}: other placeholders in the translation of {english[0]!r}"


def faulty_calls(tree):
    for callee, call in messages.calls_in(tree):
        if callee == "language" or (callee is None and ast.unparse(call.func).startswith("Language(")):
            yield call.lineno, "only a language that is named `say` or `file_language` has its messages extracted"
        if callee not in messages.CALLS:
            continue
        if (forms := messages.forms_of(callee, call)) is None:
            yield call.lineno, "the template is not one literal"
            continue
        given, wanted = {keyword.arg for keyword in call.keywords}, placeholders(*forms)
        wanted -= {"count"} if forms[1:] else set()
        # What a `**values` holds cannot be seen here.
        if given - {None} - wanted or (wanted - given and None not in given):
            yield call.lineno, "the keyword arguments are not the placeholders"


def is_bare(node, assigned):
    """Whether an expression is text that cannot be translated. A local name stands for what was assigned to it."""
    match node:
        case ast.Constant(value=str(text)):
            return bool(text)
        case ast.JoinedStr() | ast.BinOp() | ast.Call(func=ast.Attribute(attr="format" | "join")):
            return True
        case ast.IfExp(body=one, orelse=other):
            return is_bare(one, assigned) or is_bare(other, assigned)
        case ast.BoolOp(values=values):
            return any(is_bare(value, assigned) for value in values)
        case ast.Name(id=name):
            return any(is_bare(value, []) for target, value in assigned if target == name)
    return False


def bare_errors(tree):
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)):
        assignments = (node for node in ast.walk(function) if isinstance(node, ast.Assign))
        assigned = [(ast.unparse(node.targets[0]), node.value) for node in assignments]
        for callee, call in messages.calls_in(function):
            if callee in TAKE_A_MESSAGE:
                named = [keyword.value for keyword in call.keywords if keyword.arg == "message"]
                if any(is_bare(text, assigned) for text in named or call.args[TAKE_A_MESSAGE[callee] :][:1]):
                    yield call.lineno, f"{callee} is given a bare string; use `msg`"


@pytest.fixture(scope="module")
def sources():
    return messages.sources()


@pytest.fixture(scope="module")
def catalogue():
    return messages.updated(messages.stored())


def test_every_message_has_a_translation_with_the_same_placeholders(catalogue):
    assert not (faults := list(faulty_translations(catalogue))), "\n".join(faults)


@pytest.mark.parametrize("rule", [faulty_calls, bare_errors])
def test_the_source_words_everything_through_the_catalogue(sources, rule):
    faults = [f"{name}:{line}: {fault}" for name, tree in sources.items() for line, fault in rule(tree)]
    assert not faults, "\n".join(faults)


def test_the_catalogue_is_up_to_date_and_compiled(catalogue):
    stored = messages.SOURCE.read_bytes().replace(b"\r\n", b"\n"), messages.COMPILED.read_bytes()
    fresh = stored == (messages.as_source(catalogue), messages.compiled())
    assert fresh, "run `python -m scripts.messages`"


@pytest.mark.parametrize(
    ("translation", "fault"), [("", "no translation"), ("已保存 {name}", "other place"), ("已保存", "other place")]
)
def test_a_faulty_translation_is_caught(translation, fault):
    [found] = faulty_translations(pofile.read_po(io.StringIO(f'msgid "Saved {{id}}"\nmsgstr "{translation}"\n')))
    assert fault in found


@pytest.mark.parametrize(
    "line",
    [
        'say(f"Saved {x}")',
        'say("Next", "下一步")',
        "msg(template)",
        'say("Saved {id}")',
        'state.say("Saved", id=x)',
        'say.plural("{count} file", "{count} files in {folder}", n)',
        'Language(code)("Saved")',
        'raise Refused("no")',
        'raise BadInput(msg("no") + hint)',
        'reason = f"no {x}"; raise MachineError(reason)',
        'yield Finding("code", urgency, msg("yes") if x else "no")',
    ],
)
def test_a_way_around_the_catalogue_is_caught(line):
    tree = ast.parse(f"def f():\n    {line}")
    assert len([*faulty_calls(tree), *bare_errors(tree)]) == 1
