"""Dependency trees: reading CoNLL-U, changing word boundaries, and removing crossing arcs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from f2s.errors import UserError, located
from f2s.syntax.treebank.retokenize import overlaps, tokenize_words
from f2s.syntax.treebank.tree import Tree

ROOT = -1
"""The head of a sentence's top word."""


@dataclass(slots=True)
class Word:
    form: str
    head: int
    """A position in the sentence, from 0, or ROOT."""
    relation: str = "dep"
    upos: str = "_"
    xpos: str = "_"
    space_after: bool = True


def read_conllu(lines: Iterable[str], name: object) -> Iterator[tuple[int, list[Word]]]:
    """Yield each sentence's first line number and its words, which form one tree."""
    for filled, group in groupby(enumerate(lines, 1), lambda row: bool(row[1].strip())):
        rows = [(number, line) for number, line in group if filled and not line.startswith("#")]
        words: list[Word] = []
        for number, line in rows:
            with located(name, number):
                words += _read_word(line, len(words) + 1)
        if words:
            with located(name, rows[0][0]):
                words = _with_whole_tokens(words, [line.split("\t") for _, line in rows])
            top, *others = [at for at, word in enumerate(words) if word.head == ROOT]
            for at in others:
                words[at] = replace(words[at], head=top, relation="parataxis")
            yield rows[0][0], words


def _read_word(line: str, number: int) -> list[Word]:
    fields = line.split("\t")
    if len(fields) == 10 and ("-" in fields[0] or "." in fields[0]):  # A multiword token or an empty node.
        return []
    if len(fields) != 10 or fields[0] != str(number) or not all(fields) or not fields[6].isdecimal():
        raise UserError(
            f"expected a CoNLL-U row of ten fields between tabs, with ID {number} and a number for HEAD"
        )
    _, form, _, upos, xpos, _, head, relation, _, notes = fields
    return [
        Word(form.replace(" ", "\xa0"), int(head[:9]) - 1, relation, upos, xpos, "SpaceAfter=No" not in notes)
    ]


def _with_whole_tokens(words: list[Word], rows: list[list[str]]) -> list[Word]:
    """A token such as "au", which is not spelt as its words are, takes the place of the highest of them."""
    depths, owners = _depths(words), list(range(len(words)))
    for name, form, *_, notes in rows:
        if not (match := re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", name)):
            continue
        if not 0 < int(match[1]) < int(match[2]) <= len(words):
            raise UserError(f"the multiword token {name} does not fit the sentence")
        span, spaced = range(int(match[1]) - 1, int(match[2])), "SpaceAfter=No" not in notes
        for at in span:
            words[at].space_after = spaced and at == span[-1]
        if "".join(words[at].form for at in span) != form:
            owners[span.start : span.stop] = [top := min(span, key=depths.__getitem__)] * len(span)
            words[top].form, words[top].space_after = form.replace(" ", "\xa0"), spaced
    places = {at: place for place, at in enumerate(dict.fromkeys(owners))}
    return [
        replace(words[at], head=ROOT if words[at].head == ROOT else places[owners[words[at].head]])
        for at in places
    ]


def _depths(words: list[Word]) -> list[int]:
    depths = {ROOT: 0}
    for at in range(len(words)):
        path: list[int] = []
        while at not in depths:
            if at >= len(words) or len(path) > len(words):
                raise UserError("expected the HEAD of every word in this sentence to lead to 0, as in a tree")
            path.append(at)
            at = words[at].head
        depths |= {below: depths[at] + steps for steps, below in enumerate(reversed(path), 1)}
    return [depths[at] for at in range(len(words))]


def head_final_words(tree: Tree) -> list[Word]:
    """Dependencies from constituents, where the last child that is not punctuation is the head."""
    words: list[Word] = []

    def add(node: Tree) -> int:
        if node.word:
            words.append(Word(node.word, ROOT))
            return len(words) - 1
        tops = [add(child) for child in node.children]
        head = next((top for top in reversed(tops) if words[top].form[0].isalnum()), tops[-1])
        for top in tops:
            if top != head:
                words[top].head = head
        return head

    add(tree)
    return words


def retokenize_words(words: list[Word], lang: str) -> list[Word]:
    """The same tree over the tokens that we give for its text.

    A token takes the place of the highest word that it overlaps. Where one word gives several tokens, the
    last stands for it and the others depend on that, by the relation `part`.
    """
    forms = [word.form for word in words]
    tokens = tokenize_words(forms, lang, [word.space_after for word in words])
    spans = overlaps(forms, tokens)
    if not spans:
        return words
    depths = _depths(words)
    owners = [min(reversed(span), key=depths.__getitem__) for span in spans]
    places = {at: place for place, span in enumerate(spans) for at in span}
    places |= {owner: place for place, owner in enumerate(owners)}
    result = []
    for place, (token, owner) in enumerate(zip(tokens, owners, strict=True)):
        word = words[owner]
        if place != places[owner]:
            result.append(replace(word, form=token, head=places[owner], relation="part"))
            continue
        head = word.head
        while head != ROOT and (head not in places or places[head] == place):  # A blank word has no token.
            head = words[head].head
        result.append(replace(word, form=token, head=places.get(head, ROOT)))
    top, *others = [at for at, word in enumerate(result) if word.head == ROOT] or [ROOT]
    for at in others:
        result[at].head = top
    return result if top != ROOT else words


def projective(words: list[Word]) -> list[Word]:
    """Lift each arc that crosses another to its head's head, until none crosses."""
    words = [replace(word) for word in words]

    def under(at: int, head: int) -> bool:
        while at not in (head, ROOT):
            at = words[at].head
        return at == head

    lifted = True
    while lifted:
        lifted = False
        for at, word in enumerate(words):
            if not all(
                under(other, word.head) for other in range(min(at, word.head) + 1, max(at, word.head))
            ):
                word.head = words[word.head].head
                lifted = True
    return words
