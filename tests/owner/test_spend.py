import shutil
import sys
import time
from datetime import UTC, datetime
from decimal import Decimal

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftkit import Project
from shiftkit.base.errors import Refused
from shiftkit.base.messages import Language
from shiftkit.team.spend.recording import add_reservation, spending
from shiftkit.team.spend.statement import read_accounts
from shiftkit.workspace.state import Caller, State

QUOTE = ("--quote", "go on")
PROPOSAL = ("spend", "propose", "shots", "--quantity", "4", "--model", "film-2", "--estimate", "6", "--unit", "USD")


def authorize(repo, *more, limit="10"):
    return repo.ok("spend", "authorize", "--limit", limit, "--unit", "USD", *QUOTE, *more)


@pytest.fixture
def funded(project):
    authorize(project, "--retries", "2")
    project.commit()
    return project


def reserve(repo, cost="1", *more, item="shot", **options):
    result = repo.json("spend", "reserve", item, "--cost", cost, *more, **options)
    return result["error"]["code"] if "error" in result else result["id"]


def pay(repo, cost="1", *more, **options):
    return repo.json("spend", "settle", reserve(repo, cost, *more, **options), "--charge", cost)


def totals(repo):
    status = repo.json("spend", "status")
    return status["spent"], status["held"], status["left"]


def test_only_the_owner_authorises(project):
    assert reserve(project) == "not_authorized"
    assert project.run("spend", "authorize", "--limit", "10", "--unit", "USD").code == 1
    authorize(project)
    assert reserve(project, env={"SHIFTKIT_ROUND": "1"}) == "night"


@pytest.mark.parametrize("amount", ["-1", "NaN", "inf", "1e3", "1,5", "", "0.0000000001"])
def test_an_amount_is_a_plain_decimal(funded, amount):
    assert reserve(funded, amount) == "bad_input"


def test_amounts_are_exact_and_holds_count(project):
    authorize(project, limit="0.3")
    pay(project, "0.1")
    reserve(project, "0.2")
    assert totals(project) == ("0.1", "0.2", "0.0")
    assert reserve(project, "0.000000001", item="other") == "over_limit"


def test_a_proposal_authorises_through_decide_and_never_by_a_tick(project):
    project.ok(*PROPOSAL)
    assert "quantity 4, model film-2, estimate 6 USD, retry cap 3" in project.ok("decide")
    project.edit("STATUS.md", "[ ] A", "[x] A")
    project.ok("capture", "--done", "Saw the tick")
    assert reserve(project) == "not_authorized"
    project.ok("decide", "1A", *QUOTE)
    project.ok("decide", "1A", *QUOTE)
    assert totals(project) == ("0", "0", "6")


@pytest.mark.parametrize("answer", ["1B", "1 maybe half"])
def test_any_other_answer_authorises_nothing(project, answer):
    project.ok(*PROPOSAL)
    project.ok("decide", answer, *QUOTE)
    assert reserve(project) == "not_authorized"


def test_authorising_what_was_proposed_answers_the_card(project):
    project.ok(*PROPOSAL)
    authorize(project, limit="6")
    assert project.json("decide")["questions"] == []


def test_a_limit_includes_earlier_spending(funded):
    pay(funded, "4")
    authorize(funded)
    assert totals(funded) == ("4", "0", "6")


def test_each_granted_proposal_comes_on_top_of_the_limit(funded):
    pay(funded, "4")
    funded.ok(*PROPOSAL)
    funded.ok("spend", "propose", "music", *PROPOSAL[3:])
    funded.ok("decide", "1A", "2A", *QUOTE)
    assert totals(funded) == ("4", "0", "18")


def test_an_items_name_is_not_taken_for_the_start_of_an_id(funded):
    first = reserve(funded)
    second = reserve(funded, item=first[2:5])
    assert second in funded.run("spend", "release", first[2:5]).err
    assert totals(funded) == ("0", "2", "8")


def test_a_charge_recorded_in_a_sibling_outlives_that_worktree(funded):
    side, attempt = funded.worktree("side"), reserve(funded, "2")
    side.ok("spend", "settle", attempt, "--charge", "9")
    funded.git("worktree", "remove", "--force", str(side.path))
    assert totals(funded) == ("9", "0", "1")


def test_an_open_attempt_must_be_reconciled_first(funded):
    attempt = reserve(funded)
    funded.ok("spend", "unknown", attempt)
    assert reserve(funded, item="SHOT") == "open_attempt"
    assert f"shot unknown ({attempt})" in funded.ok("open")
    funded.ok("spend", "submitted", attempt, "--task", "T1")
    assert funded.run("spend", "release", attempt).code == 1
    funded.ok("spend", "refund", attempt)
    assert (totals(funded), pay(funded)["kind"]) == (("0", "0", "10"), "retry")


def test_the_cap_one_autofix_and_the_owners_redo(funded):
    funded.ok("spend", "release", reserve(funded))
    assert pay(funded)["kind"] == "first"
    pay(funded, "1", "--kind", "autofix")
    assert reserve(funded, "1", "--kind", "autofix") == "autofix"
    pay(funded, "1", "--kind", "human", *QUOTE)
    pay(funded)
    assert reserve(funded, "1", "--kind", "first") == "retries"
    assert reserve(funded, "1", "--kind", "human") == "owner_only"
    assert reserve(funded, "7", "--kind", "human", *QUOTE) == "over_limit"
    assert pay(funded, "1", "--kind", "human", *QUOTE)["state"] == "settled"


def test_a_higher_charge_is_recorded_once_and_flagged(funded):
    attempt = reserve(funded, "2")
    for _ in range(2):
        funded.ok("spend", "submitted", attempt, "--task", "T1")
        assert funded.json("spend", "settle", attempt, "--charge", "11")["over"]
    assert funded.run("spend", "settle", attempt, "--charge", "1").code == 1
    assert totals(funded) == ("11", "0", "-1")
    assert "Over the limit" in funded.ok("open")


@pytest.mark.parametrize(
    "rewind", [("reset", "--hard", "HEAD~2"), ("checkout", "-b", "old", "HEAD~1"), ("revert", "HEAD")]
)
def test_git_frees_nothing(funded, rewind):
    key = ("--idempotency-key", "k")
    attempt = reserve(funded, "8", *key)
    funded.commit()
    funded.git(*rewind)
    assert (totals(funded), reserve(funded, "3", item="other")) == (("0", "8", "2"), "over_limit")
    assert reserve(funded, "8", *key) == attempt
    funded.ok("spend", "settle", attempt, "--charge", "8")
    funded.git("stash", "-u")
    assert totals(funded) == ("8", "0", "2")


def test_without_the_journal_the_owner_must_authorise_again(funded):
    attempt = reserve(funded, "8")
    shutil.rmtree(funded.path / ".shiftkit")
    funded.ok("spend", "settle", attempt, "--charge", "8")
    assert reserve(funded) == "not_authorized"
    authorize(funded)
    assert totals(funded) == ("8", "0", "2")


def test_an_authorisation_stays_in_its_working_tree(funded):
    copy = type(funded)(shutil.copytree(funded.path, funded.path.parent / "copy"))
    assert {reserve(other) for other in (copy, funded.clone("clone"), funded.worktree("side"))} == {"not_authorized"}


def test_editing_or_damaging_the_trail_frees_nothing(funded):
    pay(funded, "8")
    funded.edit("handoffs/TRAIL.yaml", '"limit": "10"', '"limit": "99"')
    assert reserve(funded, "3") == "over_limit"
    funded.edit("handoffs/TRAIL.yaml", "- {", '- {"v": 1, "id": \n- {')
    assert reserve(funded) == "damaged"


def paid_run(code, *more):
    return ("spend", "run", "shot", "--cost", "2", *more, "--", sys.executable, "-c", code)


def test_run_settles_once_and_takes_the_real_charge_later(funded):
    command = paid_run("open('ran', 'a').write('x'); print('task 7')", "--idempotency-key", "k")
    assert funded.run(*command).lines[0] == "task 7"
    funded.ok(*command)
    assert (funded.read("ran"), totals(funded)) == ("x", ("2", "0", "8"))
    funded.ok("spend", "settle", funded.json("spend")["attempts"][0]["id"], "--charge", "1.5")
    assert totals(funded) == ("1.5", "0", "8.5")


def test_run_leaves_unknown_when_the_command_fails_and_runs_nothing_when_refused(funded):
    assert funded.run("spend", "run", "shot", "--cost", "2", "--", "no-such-program").code == 2
    assert funded.run(*paid_run("raise SystemExit(3)")).code == 1
    assert funded.run(*paid_run("open('ran', 'w')")).code == 1
    assert not (funded.path / "ran").exists()
    assert [each["state"] for each in funded.json("spend")["attempts"]] == ["unknown"]


def test_run_leaves_unknown_when_it_is_killed(funded):
    running = funded.spawn(*paid_run("import time; open('ran', 'w'); time.sleep(60)"))
    while not (funded.path / "ran").exists() and running.poll() is None:
        time.sleep(0.02)
    children = psutil.Process(running.pid).children()
    for each in (running, *children):
        each.kill()
    running.communicate()
    assert [each["state"] for each in funded.json("spend")["attempts"]] == ["unknown"]


def test_racing_processes_cannot_pass_the_limit(funded):
    racers = [funded.spawn("spend", "reserve", f"shot-{number}", "--cost", "3") for number in range(8)]
    for racer in racers:
        racer.communicate()
    assert sorted(racer.returncode for racer in racers) == [0] * 3 + [1] * 5
    assert totals(funded) == ("0", "9", "1")


ACTIONS = ["reserve"] * 4 + ["submitted", "unknown", "settle", "settle", "refund", "release", "rewind", "authorize"]
STEPS = st.tuples(st.sampled_from(ACTIONS), st.integers(0, 5), st.decimals("0.01", "6", places=2))


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=8, max_size=25))
def test_no_sequence_of_steps_reserves_past_the_limit(tmp_path_factory, steps):
    root = tmp_path_factory.mktemp("books")
    spending = Project(root, terminal=True, agent="owner").spending
    spending.authorize("10", "USD")
    trail, owed = root / "handoffs/TRAIL.yaml", {}
    versions = [trail.read_bytes()]
    for action, pick, amount in steps:
        attempt = list(owed)[pick % len(owed)] if owed else None
        try:
            if action == "reserve":
                owed[spending.reserve(f"shot-{pick}", amount).id] = amount
                assert sum(owed.values()) <= 10
            elif action == "rewind":
                trail.write_bytes(versions[pick % len(versions)])
            elif action == "authorize":
                spending.authorize("10", "USD")
            elif attempt:
                details = {"submitted": ["T1"], "settle": [amount]}.get(action, [])
                state = getattr(spending, action)(attempt, *details).state
                owed[attempt] = {"settled": amount if action == "settle" else owed[attempt]}.get(state, owed[attempt])
                owed[attempt] *= state not in ("refunded", "released")
        except Refused:
            pass
        versions.append(trail.read_bytes())
        assert Decimal(spending.status().left) == 10 - sum(owed.values())


def test_the_limit_counts_both_another_writer_and_the_same_write(funded):
    early = State(funded.path, Caller(funded.path, lambda: datetime.now(UTC), lambda state: []))
    assert read_accounts(early).attempts == {}
    reserve(funded, "4")
    with pytest.raises(Refused, match="0 is spent and 8 held") as refusal, spending(early, None, None) as changes:
        for item in ("second", "third"):
            add_reservation(changes, item, Decimal(4), None)
    assert (refusal.value.code, totals(funded)) == ("over_limit", ("0", "4", "6"))


def test_a_refusal_is_worded_again_for_a_chinese_reader(funded):
    with pytest.raises(Refused, match="is over the limit of 10") as refusal:
        Project(funded.path).spending.reserve("shot", "11")
    assert Language.ZH.render(refusal.value.message).startswith("11 USD 会超出上限 10")
