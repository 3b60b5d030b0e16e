"""The part of a status file that someone changed, as a small status file that can be laid over any copy.

Lines go by their exact keys. An excerpt lacks the lines around them, so a merge's guesses at rewordings would be wrong.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from shiftkit.base.records import tag
from shiftkit.status.document import Document
from shiftkit.status.nodes import Node, node_tree
from shiftkit.status.outline import ROLES
from shiftkit.status.reconcile import merged_lines
from shiftkit.status.syntax import GLANCE

# By a tag for each node's place in the tree, a tag for its lines.
Marks = dict[str, str]
_HEADED = ("section", "question")
_SECTIONS = [f"role:{role}" for role in ROLES]


def excerpt(before: Document, after: Document) -> tuple[list[str], Marks]:
    """The lines that are new or changed, under their headings; and marks for those that they stand in place of."""
    old, new = _tree(before), _tree(after)
    for root in (old, new):
        # The next write makes this line anew.
        root.children = [node for node in root.children if not "".join(node.lines).rstrip().endswith(GLANCE)]
    _keep_differences(old, new, "")
    return new.rendered(), dict(_marks(old, ""))


def marks_of(document: Document) -> Marks:
    return dict(_marks(_tree(document), ""))


def overlaid(document: Document, part: Document, was: Mapping[str, str]) -> Document:
    """Add and change what the excerpt `part` has, and remove what it lacks of `was`. Other lines stay byte for byte."""
    root = _tree(document)
    old = root.rendered()
    _lay_over(root, _tree(part), was, "")
    new = root.rendered()
    for how, start, end, first, last in reversed(SequenceMatcher(None, old, new, autojunk=False).get_opcodes()):
        if how != "equal":
            document = document.splice(start, end, new[first:last])
    return document


def _tree(document: Document) -> Node:
    lines = [line.rstrip("\r\n").lstrip("\ufeff") for line in document.lines]
    while lines and not lines[-1].strip():
        lines.pop()
    return node_tree(lines, document.outline)


def _places(parent: Node, above: str) -> dict[str, Node]:
    places, seen = {}, Counter[str]()
    for node in parent.children:
        seen[node.key] += 1
        places[tag(f"{above} {node.key} {seen[node.key]}")] = node
    return places


def _mark(node: Node) -> str:
    return tag("\n".join(node.lines))[:4]


def _marks(parent: Node, above: str) -> Iterator[tuple[str, str]]:
    for place, node in _places(parent, above).items():
        yield place, _mark(node)
        yield from _marks(node, place)


def _keep_differences(before: Node, after: Node, above: str) -> bool:
    """Prune both trees. Returns whether anything is left."""
    old, new = _places(before, above), _places(after, above)
    shared = [place for place in new if place in old]
    kept = {node.key for place, node in (old | new).items() if place not in old or place not in new}
    for place in shared:
        if _keep_differences(old[place], new[place], place) or old[place].lines != new[place].lines:
            kept.add(new[place].key)
    if shared != [place for place in old if place in new]:
        kept.update(new[place].key for place in shared)
    # A new line that is not the last of its list needs the next one, to say where it goes.
    for place, following in zip(new, after.children[1:], strict=False):
        if place not in old and new[place].kind != "section" and following.kind != "section":
            kept.add(following.key)
    is_changed = bool(kept)
    for parent in (before, after):
        _set_children(parent, [node for node in parent.children if node.key in kept or node.kind == "title"])
    return is_changed


def _lay_over(parent: Node, part: Node | None, was: Mapping[str, str], above: str) -> None:
    here, wanted = _places(parent, above), _places(part, above) if part else {}
    children = list(parent.children)
    for place, node in here.items():
        if place in was and place not in wanted and node.kind != "title":
            _lay_over(node, None, was, place)
            # What someone else wrote into it meanwhile keeps it.
            if not node.children and (node.ticked or _mark(node) == was[place]):
                children.remove(node)
    known = [place for place in wanted if place in was and place in here]
    if known != [place for place in was if place in known]:
        reordered, moved = (here[place] for place in known), {here[place] for place in known}
        children = [next(reordered) if node in moved else node for node in children]
    waiting: list[Node] = []
    for place, theirs in wanted.items():
        is_changed = was.get(place) != _mark(theirs)
        node = here.get(place) or Node(theirs.kind, theirs.role, theirs.key, theirs.lines, theirs.gap)
        _lay_over(node, theirs, was, place)
        if place in here:
            if is_changed and node.kind != "title":
                is_rivalled = place not in was or node.kind == "relay"
                node.lines = (is_rivalled and merged_lines(None, node, theirs)) or theirs.lines
            if node.kind != "section":
                at = children.index(node)
                children[at:at], waiting = waiting, []
        elif node.kind != "title" and (is_changed or node.children):
            node.follows = theirs.follows
            if node.kind == "section":
                children.insert(_usual_place(children, node), node)
            else:
                waiting.append(node)
    for node in waiting:
        children.insert(_usual_place(children, node), node)
    _set_children(parent, children)


def _usual_place(children: list[Node], new: Node) -> int:
    """Last, but above any heading that it would fall under. A section goes where its role has it."""

    def comes_later(node: Node) -> bool:
        if new.kind not in _HEADED:
            return node.kind in _HEADED
        key = "role:next" if new.key.startswith("id:stream:") else new.key
        return key in _SECTIONS and node.key in _SECTIONS[_SECTIONS.index(key) + 1 :]

    return next((at for at, node in enumerate(children) if comes_later(node)), len(children))


def _set_children(parent: Node, children: list[Node]) -> None:
    """With the blank lines that a node needs where it now follows another kind of thing."""
    first_gap = parent.children[0].gap if parent.children else ()
    for node, above in zip(children, (None, *children), strict=False):
        if node.follows != (kind := above.kind if above else None):
            is_snug = kind == node.kind and kind in ("bullet", "row", "line")
            node.gap, node.follows = first_gap if above is None else () if is_snug else ("",), kind
    parent.children = children
