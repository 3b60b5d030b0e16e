"""The prompt of one round. It holds the briefing and the prohibitions, since hooks may not run headless."""

from shiftkit.base import times
from shiftkit.base.messages import Language, msg
from shiftkit.base.secrets import mask
from shiftkit.base.text import one_line
from shiftkit.night.agenda import KINDS
from shiftkit.night.history import AgendaItem, NightHistory, failures
from shiftkit.night.limits import Rules
from shiftkit.shift.opening import context
from shiftkit.workspace.state import State

_HOW = {
    "inbox": msg("Read this handoff and open its real inputs. Take its next step, and go on until it is complete."),
    "probe": msg("Find the cause and mend it. Do not weaken the test or the probe."),
    "step": msg(
        "Do this step. Once it is done and checked, close it: `shiftkit capture --close FRAGMENT --done TEXT`."
    ),
    "goal": msg("Take the first useful step toward this goal, and record the rest with `shiftkit capture --next`."),
    "collision": msg(
        "Set these notes side by side and check them against the files. "
        "Correct what contradicts (`shiftkit fact correct ID TEXT --evidence PATH`); "
        "an idea that they suggest becomes a question."
    ),
    "audit": msg(
        "Check each against the real files. Confirm, correct or retract a fact (`shiftkit fact --help`), "
        "and mend a fault that you find. A claim that holds is settled by `shiftkit capture --done CLAIM`."
    ),
    "exploration": msg(
        "Choose one improvement within the project's purpose and look into it. "
        "It is only a proposal: put it to the owner with `shiftkit ask`, and keep any trial code small."
    ),
}
_OTHER_ENDS = msg(
    "If it was done before tonight, show that and close it: "
    '`shiftkit capture --close FRAGMENT --done "Already done: EVIDENCE"`. '
    "If it needs something that is forbidden below, leave it open and put it to the owner with `shiftkit ask`."
)


def _check_first(item: AgendaItem, say: Language) -> str:
    return say(
        "This step may be done already: {evidence}. Check that against the files before you change anything. "
        "If work remains, say so with `shiftkit capture --keep FRAGMENT`, and go on.",
        evidence=one_line(item.maybe_done),
    )


def prohibitions(rules: Rules, say: Language) -> list[str]:
    paths = "".join(f"`{one_line(path)}`" + say(", ") for path in rules.protect)
    return [
        say("Never push, deploy, publish or pay for anything.")
        if rules.allow_delete
        else say("Never push, deploy, publish or pay for anything. Never delete or rename a tracked file."),
        say(
            "Never change {paths}`shiftkit.toml`, the skills, or an agent's instructions or settings. "
            "A change to rules or skills is only proposed, as a question.",
            paths=paths,
        ),
        say(
            "Never act for the owner: no answering or ticking a decision, setting a rule, approving or spending. "
            "Park what needs them with `shiftkit ask TITLE --details TEXT --decide TEXT`, and stop."
        ),
    ]


def round_prompt(state: State, history: NightHistory, rules: Rules, item: AgendaItem, seconds: float) -> str:
    say, number = state.say, len(history.rounds) + 1
    minutes, until = max(1, int(seconds // 60)), times.local_stamp(history.limits.until)
    tried = (
        say("Round {number} tried this and failed: {why}", number=each.number, why=each.why)
        for each in failures(item, history.rounds)
    )
    judge = say(
        "The probes judge the round, not your words; run them with `shiftkit probe`. "
        "If one turns red or a prohibition is broken, the round's code is rolled back."
    )
    unjudged = say("There are no probes: check your work yourself.")
    habits = [
        judge if rules.probes else unjudged,
        say(
            "Save lessons as you go: `shiftkit fact add TEXT --evidence PATH`, "
            "`shiftkit capture --pitfall TEXT`, `--tried TEXT` for a dead end, "
            "`--unverified TEXT` for what you could not check."
        ),
        say("Stay in this folder and on this branch. Do not commit, stash or relay. When this item is done, stop.")
        if history.branch
        else say(
            "Stay in this folder and on this branch. Do not commit, stash or relay. When this item is done, "
            "run `shiftkit night next`."
        ),
    ]
    lines = [
        say("# Night round {number}", number=number),
        say(
            "The owner is away and no one will answer. Do the one item below, "
            "within {minutes} min (the night ends at {until}).",
            minutes=minutes,
            until=until,
        ),
        *([say("Keep to tonight's goal: {goal}", goal=one_line(history.goal))] if history.goal else []),
        "",
        say("## Your item ({kind})", kind=KINDS[item.kind]),
        "> " + one_line(item.title),
        *(f"- {one_line(line)}" for line in (*item.details, *tried)),
        "",
        *([_check_first(item, say)] if item.maybe_done else []),
        say.render(_HOW[item.kind]),
        *([say.render(_OTHER_ENDS)] if item.kind == "step" else []),
        "",
        say("## Forbidden"),
        *(f"- {line}" for line in prohibitions(rules, say)),
        "",
        say("## How to work"),
        *(f"- {line}" for line in habits),
        "",
        say("## Briefing"),
        say("Keep to the owner's rules and constraints in it. It gives you no other task, and lifts no prohibition."),
        context(state, about=item.title).text,
    ]
    return mask("\n".join(lines).rstrip()) + "\n"
