"""One version of a status file as a tree of the pieces that a merge keeps, moves or drops."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from shiftkit.status.outline import HEADINGS, Block, Outline, Role, item_key, spelling_key
from shiftkit.status.syntax import parse_bullet, without_comments

Kind = Literal["section", "question", "bullet", "row", "line", "code", "title", "goal", "relay", "read"]

HEADING_LEAD = r"\s*#*\s*(?:\d+[.)、]\s*)?"
_ID_PREFIXES: dict[Role | None, str] = {"decisions": "q", "handoffs": "h", "facts": "f"}


class Node:
    """`lines` are its own, and `gap` the blank lines above. Nodes with one `key` are the same thing in any version."""

    def __init__(self, kind: Kind, role: Role | None, key: str, lines: list[str], gap: Sequence[str] = ()) -> None:
        self.kind = kind
        self.role = role
        self.key = key
        self.lines = lines
        self.gap = tuple(gap)
        self.follows: Kind | None = None
        self.children: list[Node] = []

    @property
    def has_id(self) -> bool:
        return self.key.startswith("id:")

    @property
    def is_generated(self) -> bool:
        """A handoff's line as shiftkit wrote it. The next write brings it up to date, so any version will do."""
        plain = self.role == "handoffs" and self.kind == "bullet" and len(self.lines) == 1
        return plain and re.fullmatch(r"h-\w+ \(.*\): \[.*\]\(\S+\)", without_comments(self.text)) is not None

    @property
    def ticked(self) -> bool:
        bullet = parse_bullet(self.lines[0]) if self.kind == "bullet" else None
        return bullet is not None and bullet.ticked

    @property
    def text(self) -> str:
        """Its words, without marker, number or checkbox."""
        if self.kind == "code":
            return "\n".join(child.lines[0] for child in self.children)
        return "\n".join([split_marker(self.kind, self.lines[0])[2], *self.lines[1:]])

    def walk(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.walk()

    def rendered(self) -> list[str]:
        return [*self.lines, *(line for child in self.children for line in (*child.gap, *child.rendered()))]


def split_marker(kind: Kind, line: str) -> tuple[str, str | None, str]:
    """A first line as marker, checkbox and words."""
    if kind == "bullet" and (bullet := parse_bullet(line)):
        return bullet.indent + bullet.marker, bullet.box, bullet.text
    lead = re.match(HEADING_LEAD, line) if kind in ("section", "question") else None
    return (lead[0], None, line[lead.end() :]) if lead else ("", None, line)


def node_tree(lines: Sequence[str], outline: Outline) -> Node:
    """The tree of lines that have no line ends and no blank line last."""
    return _Builder(lines, outline).root()


class _Builder:
    def __init__(self, lines: Sequence[str], outline: Outline) -> None:
        self.lines = list(lines)
        self.blocks = outline.blocks
        every = [block for block, _ in outline.walk()]
        self.code = {n for block in every if block.kind in ("code", "added") for n in range(block.start, block.end)}
        self.sections = {section.start: section for section in outline.sections}
        self.streams = {stream.start: stream.name for stream in outline.streams}
        self.fields = {field.line: field.name for field in outline.fields}
        headings = (block.start for block in every if block.kind == "heading" and not block.is_label)
        self.title_line = next(headings, None) if outline.title else None

    def root(self) -> Node:
        root = Node("section", None, "", [])
        root.children = self._nodes(self.blocks, 0, len(self.lines), None)
        return root

    def _nodes(self, blocks: Sequence[Block], start: int, end: int, role: Role | None) -> list[Node]:
        """Lines [start, end): a node for each heading, bullet and stretch of code, and one for each other line."""
        containers = {block.start: block for block in self._containers(blocks)}
        nodes: list[Node] = []
        gap: list[str] = []
        number = start
        while number < end:
            if not self.lines[number].strip():
                gap.append(self.lines[number])
                number += 1
                continue
            if block := containers.get(number):
                node, number = self._container(block, role), block.end
            elif number in self.code:
                node, number = self._code(number, end)
            else:
                node, number = self._line(number, role), number + 1
            node.gap, node.follows, gap = tuple(gap), nodes[-1].kind if nodes else None, []
            nodes.append(node)
        return nodes

    def _containers(self, blocks: Sequence[Block]) -> Iterator[Block]:
        for block in blocks:
            if block.is_label or block.start == self.title_line:
                yield from self._containers(block.children)
            elif block.kind in ("heading", "bullet"):
                yield block

    def _container(self, block: Block, role: Role | None) -> Node:
        section = self.sections.get(block.start) if block.kind == "heading" else None
        kind: Kind = "bullet" if block.kind == "bullet" else "question" if role == "decisions" else "section"
        node = Node("section" if section else kind, role, "", self.lines[block.start : block.text_end])
        # An id in a sub-bullet is a mention, and does not name it.
        inner = section.role if section else role if kind == "section" else None
        stream = self.streams.get(block.start)
        node.children = self._nodes(block.children, block.text_end, block.end, "next" if stream else inner)
        if stream:
            node.key = f"id:stream:{stream}"
        elif section and section.heading in HEADINGS[section.role]:
            node.key = f"role:{section.role}"
        else:
            source = "\n".join(node.rendered() if node.kind == "question" else node.lines)
            prefix = _ID_PREFIXES.get(role) if node.kind != "section" else None
            ids = re.findall(rf"\b{prefix}-[0-9a-z]{{8,}}\b", source) if prefix else []
            name = f"id:{ids[-1 if role == 'facts' else 0]}" if ids else None
            key_of = spelling_key if node.kind == "bullet" else item_key
            node.key = name or f"{node.kind}:{key_of(without_comments(node.text))}"
        return node

    def _code(self, start: int, limit: int) -> tuple[Node, int]:
        end = start
        while end < limit and end in self.code:
            end += 1
        node = Node("code", None, "code:" + "\n".join(self.lines[start:end]), [])
        node.children = [Node("line", None, f"line:{line}", [line]) for line in self.lines[start:end]]
        for child in node.children[1:]:
            child.follows = "line"
        return node, end

    def _line(self, number: int, role: Role | None) -> Node:
        line = self.lines[number]
        if name := self.fields.get(number):
            return Node(name, role, name, [line])
        if number == self.title_line:
            return Node("title", role, "title", [line])
        kind: Kind = "row" if line.lstrip().startswith("|") else "line"
        return Node(kind, role, f"{kind}:{item_key(line)}", [line])
