"""A Word report as a marker reads it: sections, tables, pictures and word counts."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import Any

from grader.source.program import Unreadable

MAX_XML_BYTES = 8_000_000
MAX_PICTURE_BYTES = 20_000_000
MAX_MEMBERS = 2000
MAX_BLOCKS = 5000
_LONGEST_PLAIN_HEADING = 10
_LONGEST_FIELD = 12
_PICTURES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
_OTHER_FORMATS = {
    b"%PDF": "it is a PDF, not a Word file",
    b"{\\rtf": "it is an RTF file, not a .docx",
    b"\xd0\xcf\x11\xe0": "it is an old .doc file, or is locked with a password",
}
_NUMBERING = re.compile(r"\W*(?:(?:\d+(?:\.\d+)*|[a-z](?=[.)])|[ivx]+(?=[.)]))\W+)?", re.I)
_BACK_MATTER = re.compile(
    r"(references|bibliography|works cited|appendix( \w)?|appendices)\W*", re.I
)
_QUOTED = re.compile("[\"'\u201c\u2018](.*)[\"'\u201d\u2019]\\.?")
# Deleted and moved-away text, the second copy that Word keeps of a text box, and formatting.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


class Weight(IntEnum):
    PLAIN = 0
    BOLD = 1
    HEADING = 2
    TITLE = 3


@dataclass(frozen=True)
class Paragraph:
    text: str
    weight: Weight = Weight.PLAIN
    lead: str = ""
    """The bold words that it starts with."""
    is_template: bool = False


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]


@dataclass(frozen=True)
class Picture:
    content: bytes
    kind: str
    """Its media type, or nothing if it is a chart or picture that a page cannot show."""


Block = Paragraph | Table | Picture


@dataclass
class Passage:
    heading: str
    is_section: bool
    """Whether the rubric asks for it, unlike an introduction or the references."""
    blocks: list[Block] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    is_untouched: bool = False

    @property
    def words(self) -> int:
        """Count the student's own prose: no heading, table, field or leftover of the template."""
        own = (one for one in self.blocks if isinstance(one, Paragraph) and not one.is_template)
        return sum(count_words(one.text) for one in own)

    @property
    def tables(self) -> list[Table]:
        return [one for one in self.blocks if isinstance(one, Table)]


@dataclass
class Document:
    passages: list[Passage]
    has_tracked_changes: bool

    @property
    def sections(self) -> list[Passage]:
        return [one for one in self.passages if one.is_section]

    @property
    def is_untouched(self) -> bool:
        return all(one.is_untouched for one in self.passages)


def count_words(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def read_document(
    data: bytes,
    heading: str = "",
    count: int = 1,
    fields: Collection[str] = (),
    template: bytes | None = None,
) -> Document:
    """Split a report at the headings that match, of which `count` are expected."""
    blocks, footnotes, is_tracked = _read(data)
    given = _template_texts(template) if template else frozenset()
    passages = _split(blocks, re.compile(heading, re.I) if heading else None, count)
    passages += [Passage("Footnotes", False, footnotes)] * bool(footnotes)
    for passage in passages:
        passage.is_untouched = all(
            not isinstance(block, Picture) and given.issuperset(_texts(block))
            for block in passage.blocks
        )
        passage.blocks = [
            replace(one, is_template=one.text in given) if isinstance(one, Paragraph) else one
            for one in passage.blocks
        ]
        for name in fields if passage.is_section else ():
            _take_field(passage, name)
    return Document(passages, is_tracked)


@lru_cache(maxsize=4)
def _template_texts(template: bytes) -> frozenset[str]:
    return frozenset(text for block in _read(template)[0] for text in _texts(block))


def _texts(block: Block) -> list[str]:
    if isinstance(block, Table):
        return [cell for row in block.rows for cell in row if cell]
    return [block.text] if isinstance(block, Paragraph) else []


def _take_field(passage: Passage, name: str) -> None:
    label, blocks = re.compile(rf"{re.escape(name)}s?\s*\d?\s*:\s*(.*)", re.I), passage.blocks
    for number, block in enumerate(blocks):
        if isinstance(block, Paragraph) and (match := label.fullmatch(block.text)):
            value, below = match[1], next(iter(blocks[number + 1 :]), None)
            if not value and isinstance(below, Paragraph) and not below.is_template:
                if count_words(below.text) <= _LONGEST_FIELD:
                    value = below.text
                    del blocks[number + 1]
            # A whole discussion that was typed on this line must still be shown and counted.
            if count_words(value) <= _LONGEST_FIELD:
                del blocks[number]
            passage.fields[name] = quoted[1] if (quoted := _QUOTED.fullmatch(value)) else value
            return


def _split(blocks: list[Block], heading: re.Pattern[str] | None, count: int) -> list[Passage]:
    found = {
        number: title
        for number, block in enumerate(blocks)
        if heading and isinstance(block, Paragraph) and (title := _as_heading(block, heading))
    }
    # Lines that only look like headings count when the surer ones are too few.
    for least in (Weight.HEADING, Weight.BOLD, Weight.PLAIN):
        starts = {number: title for number, (title, weight) in found.items() if weight >= least}
        if len(starts) >= count:
            break
    passages = [Passage("", False)]
    for number, block in enumerate(blocks):
        if isinstance(block, Paragraph) and number in starts:
            rest = block.text.removeprefix(starts[number]).lstrip(" :.")
            passages.append(Passage(starts[number], True, [Paragraph(rest)] if rest else []))
        elif isinstance(block, Paragraph) and _ends_the_sections(block, number, starts):
            passages.append(Passage(block.text, False))
        else:
            passages[-1].blocks.append(block)
    return [one for one in passages if one.heading or one.blocks]


def _ends_the_sections(paragraph: Paragraph, number: int, starts: Collection[int]) -> bool:
    return bool(_BACK_MATTER.fullmatch(paragraph.text)) and number > max(starts, default=-1)


def _as_heading(paragraph: Paragraph, heading: re.Pattern[str]) -> tuple[str, Weight] | None:
    text, numbering = paragraph.text, _NUMBERING.match(paragraph.text)
    match = heading.match(text) or heading.match(text, numbering.end() if numbering else 0)
    if paragraph.weight == Weight.HEADING and heading.search(text):
        return text, Weight.HEADING
    if not match or paragraph.weight == Weight.TITLE:
        return None
    if len(paragraph.lead) >= match.end():
        return paragraph.lead, Weight.BOLD
    is_sentence = text.endswith(".") and count_words(text[match.end() :]) > 1
    is_short = count_words(text) <= _LONGEST_PLAIN_HEADING
    return (text, Weight.PLAIN) if is_short and not is_sentence else None


def _read(data: bytes) -> tuple[list[Block], list[Block], bool]:
    """Return the body, the footnotes, and whether changes are tracked."""
    import docx
    from docx.oxml.parser import parse_xml

    for start, message in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise Unreadable(message)
    try:
        document = docx.Document(_bounded(data))
        body, reader = document.element.body, _Reader(document)
        notes = [
            parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if link.reltype.endswith("/footnotes") and not link.is_external
        ]
        blocks = list(islice(reader.blocks(body), MAX_BLOCKS + 1))
        footnotes = list(islice(reader.blocks(notes), MAX_BLOCKS + 1))
        changes = body.iter(f"{_W}ins", f"{_W}del", f"{_W}moveFrom")
    except Unreadable:
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx each fail in their own ways.
        raise Unreadable("it is damaged, cut short or not a Word file") from error
    if sum(len(_texts(one)) or 1 for one in blocks + footnotes) > MAX_BLOCKS:
        raise Unreadable(f"it has more than {MAX_BLOCKS:,} paragraphs and table cells")
    return blocks, footnotes, next(changes, None) is not None


def _bounded(data: bytes) -> io.BytesIO:
    """Unpack within a budget, since python-docx reads every member whole, whatever its size."""
    copy, left = io.BytesIO(), {True: MAX_XML_BYTES, False: MAX_PICTURE_BYTES}
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        members = {member.filename: member for member in source.infolist()}
        if len(members) > MAX_MEMBERS:
            raise Unreadable(f"it is made of more than {MAX_MEMBERS:,} files")
        for name, member in members.items():
            # Only these two methods can be unpacked a little at a time, and Word uses no other.
            if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise Unreadable("it is not compressed as a Word file is")
            is_xml, content = name.lower().endswith((".xml", ".rels")), b""
            if member.file_size <= left[is_xml]:
                left[is_xml] -= member.file_size
                with source.open(member) as file:
                    content = file.read(member.file_size)
            elif is_xml:
                raise Unreadable(f"it unpacks to more than {MAX_XML_BYTES // 10**6} MB of text")
            # Whatever its name says, a member that is no picture could be parsed as XML.
            target.writestr(name, content if is_xml or _picture_kind(content) else b"")
    return copy


def _picture_kind(content: bytes) -> str:
    return next((kind for start, kind in _PICTURES.items() if content.startswith(start)), "")


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Any, path: str) -> str | None:
    """Return a property's value: None if it is not set, and "1" for a bare switch."""
    for step in path.split("/"):
        if (element := next(element.iterchildren(_W + step), None)) is None:
            return None
    return str(element.get(f"{_W}val", "1"))


def _is_on(element: Any, path: str) -> bool:
    return _value(element, path) not in {None, "0", "false", "off"}


def _nearest(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the outermost elements with these tags, through whatever Word has wrapped them in."""
    for child in parent:
        tag = _tag(child)
        if tag in tags:
            yield child
        elif tag not in _UNSEEN:
            yield from _nearest(child, *tags)


class _Reader:
    def __init__(self, document: Any) -> None:
        self.parts = document.part.related_parts
        self.picture_bytes = 0
        # The names of built-in styles are English in every language's Word; their ids are not.
        self.styles = {
            style.get(f"{_W}styleId"): (_value(style, "name") or "").lower()
            for style in document.styles.element.iterchildren(f"{_W}style")
        }

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in _nearest(parent, "p", "tbl"):
            yield from self._paragraph(element) if _tag(element) == "p" else self._table(element)

    def _table(self, table: Any) -> Iterator[Block]:
        rows = [
            [list(self.blocks(cell)) for cell in _nearest(row, "tc")]
            for row in _nearest(table, "tr")
            if _value(row, "trPr/del") is None
        ]
        inside = [block for row in rows for cell in row for block in cell]
        if all(len(row) == 1 for row in rows):  # A frame round prose, and no table of results.
            yield from inside
            return
        texts = [[" ".join(t for one in cell for t in _texts(one)) for cell in row] for row in rows]
        if filled := [row for row in texts if any(row)]:
            yield Table(filled)
        yield from (block for block in inside if isinstance(block, Picture))

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        style = self.styles.get(_value(paragraph, "pPr/pStyle"), "")
        if style.startswith("toc"):
            return
        text, lead, after = "", "", list[Block]()
        for run in _nearest(paragraph, "r"):
            if _is_on(run, "rPr/vanish"):
                continue
            piece = ""
            for one in _nearest(
                run, "t", "txbxContent", "blip", "imagedata", "chart", *_CHARACTERS
            ):
                if _tag(one) == "txbxContent":
                    after += self.blocks(one)
                elif _tag(one) in {"blip", "imagedata", "chart"}:
                    after.append(self._picture(one))
                else:
                    piece += _CHARACTERS.get(_tag(one), one.text or "")
            is_strong = self.styles.get(_value(run, "rPr/rStyle")) == "strong"
            if lead == text and (is_strong or _is_on(run, "rPr/b") or not piece.strip()):
                lead += piece
            text += piece
        weight = Weight.HEADING if style.startswith("heading") else Weight.PLAIN
        weight = Weight.TITLE if style in {"title", "subtitle"} else weight
        leads = lead.split("\n")
        for number, line in enumerate(text.split("\n")):
            own = " ".join("".join(leads[number : number + 1]).split())
            if line := " ".join(line.split()):
                yield Paragraph(line, weight or Weight(own == line), own)
        yield from after

    def _picture(self, element: Any) -> Picture:
        part = self.parts.get(element.get(f"{_R}embed") or element.get(f"{_R}id"))
        content = part.blob if part else b""
        self.picture_bytes += len(content)  # One picture can be placed any number of times.
        kind = _picture_kind(content) if self.picture_bytes <= MAX_PICTURE_BYTES else ""
        return Picture(content if kind else b"", kind)
