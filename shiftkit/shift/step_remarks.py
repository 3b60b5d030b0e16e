"""What a new step says that its writer may not have meant."""

from collections.abc import Iterator, Sequence

from shiftkit.base.text import clip, one_line
from shiftkit.notes.conditions import probes_of
from shiftkit.notes.proof import unknown_probe
from shiftkit.notes.steps import open_steps
from shiftkit.notes.waiting import named_steps, wait_of
from shiftkit.workspace.state import State


def remarks_on_steps(state: State, texts: Sequence[str]) -> Iterator[str]:
    say, texts = state.say, list(map(one_line, texts))
    for text in texts:
        for why in filter(None, (unknown_probe(state, name) for name in probes_of(text, state.settings))):
            yield say("'{step}' cannot be closed yet: {why}", step=clip(text, 40), why=why)
        for clause, step in named_steps(state, text).items():
            if step is None and not wait_of(state, text).waits:
                yield say("'{words}' names no single step, so nothing waits for it.", words=clip(clause.words, 40))
    # `Reply to @octocat` reads as a step for octocat.
    named = [text for text in texts if "@" in text]
    for other in open_steps(state).others if named else ():
        if other.text in named:
            yield say(
                "Only {owner} is offered '{step}'. In backticks, an @word names no one.",
                owner=other.owner,
                step=clip(other.text, 40),
            )
