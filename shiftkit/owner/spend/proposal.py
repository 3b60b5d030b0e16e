"""A request for money as a decision card, and what the owner's answer to it sets off."""

from decimal import Decimal

from shiftkit.base.text import normalized
from shiftkit.owner.decisions import questions
from shiftkit.owner.decisions.answering import book_answer
from shiftkit.owner.decisions.asking import ask_in
from shiftkit.owner.spend.amounts import ZERO, read, spell
from shiftkit.owner.spend.booking import add_authorization
from shiftkit.owner.spend.ledger import Budget, budget_of, totals
from shiftkit.owner.spend.statement import read_books
from shiftkit.store.records import Record, map_of, text_of, texts_of
from shiftkit.workspace.transaction import Transaction
from shiftkit.workspace.workspace import Workspace


def add_proposal(
    tx: Transaction,
    item: str,
    *,
    quantity: str,
    model: str,
    estimate: Decimal,
    limit: Decimal,
    unit: str,
    retries: int,
    why: str | None,
    due: str | None,
) -> Record:
    say = tx.ws.file_language
    cost, most = f"{spell(estimate)} {unit}", f"{spell(limit)} {unit}"
    return ask_in(
        tx,
        say(f"Spend up to {most} on {item}?", f"是否为 {item} 花费最多 {most}？"),
        details=say(
            f"quantity {quantity}, model {model}, estimate {cost}, retry cap {retries} for each item",
            f"数量 {quantity}，模型 {model}，预估 {cost}，每项最多重试 {retries} 次",
        ),
        decide=say(
            "whether to pay. Answer with `shiftkit decide`: a tick here authorises nothing",
            "是否付费。请用 `shiftkit decide` 答复：在这里勾选不构成授权",
        ),
        options=[say(f"Authorise {most}", f"授权 {most}"), say("Do not spend", "不花这笔钱")],
        recommend="A",
        why=why,
        due=due,
        spend={"limit": spell(limit), "unit": unit, "retries": retries},
    )


def follow_answer(tx: Transaction, proposal: Record, answer: Record, authority: Record) -> None:
    """Authorise what was proposed, if the owner chose that very option, in the working tree that asked."""
    ws, terms = tx.ws, {"id": proposal["id"]} | map_of(proposal, "spend")
    granted_before = any(each.get("question") == proposal["id"] for each in read_books(ws).records)
    if granted_before or answer.get("answer") in texts_of(proposal, "options")[1:]:
        return
    if answer.get("answer") not in texts_of(proposal, "options") or proposal.get("tree") != ws.tree_tag:
        tx.remarks.append(
            ws.say(
                "Nothing is authorised yet: that takes `shiftkit spend authorize` in the working tree that will pay.",
                "尚未授权：需要在付费的那个工作树里运行 `shiftkit spend authorize`。",
            )
        )
        return
    asked = budget_of(terms)
    raised = _raised_limit(ws, asked)
    add_authorization(tx, raised, asked.unit, asked.retries, question=proposal["id"], **authority)
    limit = f"{spell(raised)} {asked.unit}"
    tx.remarks.append(ws.say(f"Authorised: the limit is now {limit}.", f"已授权：当前上限 {limit}。"))


def _raised_limit(ws: Workspace, asked: Budget) -> Decimal:
    """A proposal comes on top of the limit in force, or of what has been used if that is more."""
    ws.require_sound_trail("a charge")
    books = read_books(ws)
    spent, held = totals(books.attempts.values(), ws.tree_tag, asked.unit)
    in_force = books.budget.limit if books.budget and normalized(books.budget.unit) == normalized(asked.unit) else ZERO
    return max(in_force, spent + held) + asked.limit


def answer_proposals(tx: Transaction, limit: Decimal, unit: str, authority: Record) -> None:
    """Authorising just what a card asks for answers it. Left open, it could be granted a second time."""
    ws = tx.ws
    proposals = {each["id"]: each for each in ws.trail.of_kind(questions.ASK) if each.get("tree") == ws.tree_tag}
    for question in questions.in_file(ws):
        terms = map_of(proposals.get(question.id, {}), "spend")
        if read(terms.get("limit")) == limit and normalized(text_of(terms, "unit")) == normalized(unit):
            book_answer(tx, question, questions.choose(question.block, "A"), authority)
            return
