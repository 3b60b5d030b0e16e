"""The board in a terminal, by Rich. Users' words only ever reach it as `Text`, so they are never markup."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from shiftkit.base.secrets import mask
from shiftkit.base.text import MAX_COLUMNS, clip, one_line
from shiftkit.fronts.board.signs import Sign, all_waiting, signs, totals
from shiftkit.fronts.board.summary import Board, BoardProject
from shiftkit.fronts.board.waiting import Waiting

_STYLES = {"bad": "bold red", "warn": "yellow", "good": "green", "live": "cyan", "plain": "dim"}
_GAP = Text(" · ", "dim")
_WIDEST_NAME, _MOST_WAITING, _LEAST_ROOM = 24, 5, 20


def draw(board: Board) -> None:
    console = Console(highlight=False)
    lines = list(_View(board, console, tight=False).lines())
    if console.is_terminal and len(lines) >= console.height:
        lines = list(_View(board, console, tight=True).lines())
    for line in lines:
        # The terminal wraps a long command itself, so that it can be copied whole.
        console.print(line, soft_wrap=True)


class _View:
    """Names stand in a margin on the left. A `tight` view is for a screen that the whole one would overflow."""

    def __init__(self, board: Board, console: Console, *, tight: bool) -> None:
        self.board, self.say, self.tight = board, board.language, tight
        self.margin = 2 + min(max(cell_len(each.name) for each in board.projects), _WIDEST_NAME)
        self.room = max(console.width - self.margin, _LEAST_ROOM) if console.is_terminal else MAX_COLUMNS
        self.most = _MOST_WAITING if tight else None

    def lines(self) -> Iterator[Text]:
        yield _GAP.join(map(self.sign, totals(self.board)))
        waiting = all_waiting(self.board)
        for project, each in waiting[: self.most]:
            yield from self.block(project.name, self.waiting(each))
        if more := len(waiting) - len(waiting[: self.most]):
            yield Text(self.say("+{count} more: `shiftkit board --html FILE` has them all", count=more))
        yield Text()
        for project in self.board.projects:
            yield from self.block(project.name, self.project(project))

    def waiting(self, each: Waiting) -> Iterator[Text]:
        late = self.say("[overdue]") + " " if each.overdue else ""
        text = Text.assemble((late, _STYLES["bad"]), self.text(each.text, self.room - cell_len(late)))
        options = (Sign("plain", f"{option.letter}. {option.text}") for option in each.options)
        yield from self.packed([text, *(self.sign(option, self.room) for option in options)])
        yield Text(mask(one_line(each.command)), "cyan")

    def project(self, project: BoardProject) -> Iterator[Text]:
        if project.problem:
            yield self.sign(Sign("bad", self.say("Cannot be read: {why}", why=project.problem)), 4 * MAX_COLUMNS)
            return
        step = self.say("Next: {step}", step=project.next.text if project.next else project.no_step)
        if project.goal and self.tight:
            goal = self.text(project.goal, max(self.room - cell_len(step) - len(_GAP), self.room // 3))
            yield _GAP.join((goal, self.text(step, self.room - goal.cell_len - len(_GAP))))
            project = project._replace(last_relay=None)
        else:
            yield from (self.text(words, self.room) for words in (project.goal, step) if words)
        yield from (self.sign(Sign("bad", alert), 4 * MAX_COLUMNS) for alert in project.alerts)
        yield from self.packed(self.sign(sign, self.room) for sign in signs(project, self.board.at))

    def packed(self, texts: Iterable[Text]) -> Iterator[Text]:
        """As many to a line as fit."""
        row: list[Text] = []
        for text in texts:
            if row and _GAP.join([*row, text]).cell_len > self.room:
                yield _GAP.join(row)
                row = []
            row.append(text)
        if row:
            yield _GAP.join(row)

    def text(self, words: str, room: int) -> Text:
        return Text(clip(self.say.render(words), room))

    def sign(self, sign: Sign, room: int = MAX_COLUMNS) -> Text:
        return Text.assemble((self.text(sign.text, room).plain, _STYLES[sign.tone]))

    def block(self, name: str, texts: Iterable[Text]) -> Iterator[Text]:
        label = Text(set_cell_size(clip(name, self.margin - 2), self.margin), "bold")
        return (Text.assemble(" " * self.margin if at else label, text) for at, text in enumerate(texts))
