"""No sequence of moves breaks the table. The model here is written apart from the code's own table."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from shiftkit.base import times
from shiftkit.team.handoffs.fold import Folded
from shiftkit.team.handoffs.moving import refusal
from shiftkit.team.handoffs.table import MOVES, TARGETS
from shiftkit.workspace.identity import Party
from tests.support import CHECKOUT

OFFERER, CHECKER = Party("claude", "", "a"), Party("claude:checker", "", "a")
PARTIES = [OFFERER, CHECKER, Party("claude", "", "b"), Party("codex", "", "a"), Party("codex", "", "b")]
MOVE_NAMES = sorted(set(TARGETS) - {"offer"})
START = datetime(2026, 3, 2, tzinfo=UTC)


def record(name, move, party, now, **fields):
    return {
        "id": name,
        "kind": f"handoff.{move}",
        "at": times.stamp(now),
        "by": party.name,
        "tree": party.tree,
    } | fields


class Life(RuleBasedStateMachine):
    @initialize(to=st.sampled_from(["codex", "claude", "any"]), verifier=st.sampled_from(["claude", CHECKER.name]))
    def offer(self, to, verifier):
        self.now, self.to, self.verifier = START, to, verifier
        self.state, self.holder, self.workers, self.until = "offered", None, set(), START + timedelta(days=7)
        self.records = [record("h-0", "offer", OFFERER, START, to=to, verifier=verifier)]

    def outcome(self, move, who):
        late = self.state in ("offered", "accepted") and self.now >= self.until
        receiver = who != OFFERER and self.to in ("any", who.name)
        holding = self.state == "accepted" and who == self.holder
        judge = "claude" if self.holder and self.holder.name == self.verifier else self.verifier
        judging = self.state == "completed" and who.name == judge and who not in self.workers
        is_open = self.state in ("offered", "accepted", "completed")
        allowed, target = {
            "refresh": (self.state == "offered" and who.name == "claude", "offered"),
            "accept": (receiver and (self.state, late) in (("offered", False), ("accepted", True)), "accepted"),
            "reject": (receiver and self.to != "any" and self.state == "offered" and not late, "rejected"),
            "heartbeat": (holding, "accepted"),
            "complete": (holding, "completed"),
            "fail": (holding, "failed"),
            "verify": (judging, "verified"),
            "revise": (judging, "accepted"),
            "cancel": (is_open and (who.name == "claude" or who == self.holder), "cancelled"),
            "expire": (late, "expired"),
        }[move]
        return target if allowed else None

    @rule(minutes=st.sampled_from([1, 59, 60, 7 * 24 * 60]))
    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)

    @rule(data=st.data())
    def move(self, data):
        """Every move by every party is compared; one of those allowed is taken."""
        handoff = Folded(self.records)["h-0"]
        allowed = [
            (move, who) for move in MOVE_NAMES for who in PARTIES if refusal(handoff, move, who, self.now) is None
        ]
        assert allowed == [(move, who) for move in MOVE_NAMES for who in PARTIES if self.outcome(move, who)]
        if not allowed:
            return
        onward = [each for each in allowed if self.outcome(*each) in ("accepted", "completed")]
        move, who = data.draw(st.sampled_from(onward * 5 + allowed))
        self.state = self.outcome(move, who)
        self.until = self.now + (timedelta(days=7) if self.state == "offered" else timedelta(hours=1))
        if move == "accept":
            self.holder, self.workers = who, self.workers | {who}
        self.records.append(record(f"k-{len(self.records)}", move, who, self.now, of=["h-0"], after=[*handoff.heads]))

    @invariant()
    def reads_the_same_in_any_order(self):
        handoff = Folded(self.records[::-1] + self.records[:2])["h-0"]
        late = self.state in ("offered", "accepted") and self.now >= self.until
        assert (handoff.state(self.now), handoff.holder) == ("expired" if late else self.state, self.holder)
        assert not handoff.ignored and not handoff.rivals


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=60, stateful_step_count=15)


def test_clones_that_move_apart_with_wrong_clocks_agree_once_they_have_every_record():
    for seed in range(60):
        chance, numbers = random.Random(seed), count()
        clones = {party: [record("h-0", "offer", OFFERER, START, to="any")] for party in PARTIES}
        for _ in range(30):
            who, now = chance.choice(PARTIES), START + timedelta(minutes=chance.randrange(150))
            if chance.random() < 0.3:
                clones[who] += [r for r in clones[chance.choice(PARTIES)] if r not in clones[who]]
            handoff = Folded(clones[who])["h-0"]
            if moves := [move for move in MOVE_NAMES if refusal(handoff, move, who, now) is None]:
                name = f"k-{chance.random()}{next(numbers)}"
                clones[who].append(record(name, chance.choice(moves), who, now, of=["h-0"], after=[*handoff.heads]))
                assert Folded(clones[who])["h-0"].last["id"] == name
        everything = [each for records in clones.values() for each in records]
        merged = Folded(everything)["h-0"]
        chance.shuffle(everything)
        assert Folded(everything)["h-0"] == merged
        assert not merged.ignored
        assert (merged.recorded == "verified") == any(r["kind"] == "handoff.verify" for r in everything)


def diagram():
    """The table of moves as a Mermaid state diagram."""
    arrows = {}
    for move in MOVES:
        for source in move.sources or ("[*]",):
            arrows.setdefault((source, move.target), []).append(move.name + (" (time is up)" if move.lapsed else ""))
    lines = [f"    {source} --> {target}: {', '.join(names)}" for (source, target), names in arrows.items()]
    return "\n".join(["stateDiagram-v2", *lines])


def test_the_manual_shows_the_diagram_of_the_table():
    assert f"```mermaid\n{diagram()}\n```" in (CHECKOUT / "docs/handoffs.md").read_text(encoding="utf-8")
