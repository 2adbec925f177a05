"""One parse for all files that differ only in plain text and whole numbers.

A blueprint under another name, region or size is such a file, so its render need not load the
grammar. A file's shape is its text with a numbered placeholder for each of those literals.
"""

import re

from eks_blueprints.hcl.characters import normalized
from eks_blueprints.hcl.syntax import outline
from eks_blueprints.hcl.syntax.cache import stored_tree
from eks_blueprints.hcl.syntax.templates import ParseItems
from eks_blueprints.hcl.syntax.tree import Node

# Placeholders start with a NUL, which a valid file can hold only as an escape.
_ESCAPED_NUL = re.compile(r"\\[uU]0000")
# A string's text, to its end or to an interpolation that strips none of it.
_PLAIN_TEXT = re.compile(r'[^"\\$%\n]+(?="|\$\{[^~])')


def parse_by_shape(text: str, parse_items: ParseItems) -> list[Node]:
    """What `parse_items(text)` returns, for a file that is known to be valid."""
    if _ESCAPED_NUL.search(text):
        return parse_items(text)
    shape, literals = _split(text)
    items = stored_tree("shape", shape, lambda: parse_items(shape))
    # A literal is left over if the grammar took its placeholder for a part of something else.
    return items if _fill(items, literals) else parse_items(text)


def _split(text: str) -> tuple[str, dict[str, str | int]]:
    pieces, position = [], 0
    literals: dict[str, str | int] = {}
    for mark, offset, _ in outline.marks(text):
        placeholder = f"\0{len(literals)}"
        if mark.isdecimal():
            literals[placeholder] = int(mark)
            pieces += [text[position:offset], f'"{placeholder}"']
            position = offset + len(mark)
        elif mark[0] == '"' and (plain := _PLAIN_TEXT.match(text, offset + 1)):
            literals[placeholder] = normalized(plain[0])
            pieces += [text[position : plain.start()], placeholder]
            position = plain.end()
    return "".join([*pieces, text[position:]]), literals


def _fill(items: list[Node], literals: dict[str, str | int]) -> bool:
    """Puts the literals back, and says whether each had its place."""
    placed = set()
    pending: list[Node] = [items]
    while pending:
        node = pending.pop()
        for index, part in enumerate(node):
            if type(part) is list:
                pending.append(part)
            elif part in literals:
                node[index] = literals[part]
                placed.add(part)
    return len(placed) == len(literals)
