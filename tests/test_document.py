"""Reading Word reports. Every document here is made up."""

import io
import struct
import tracemalloc
import zipfile

import docx
import pytest
from docx.oxml.parser import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from grader.source.document import MAX_XML_BYTES, Paragraph, Picture, count_words, read_document
from grader.source.program import Unreadable

TEMPLATE = (ROOT / "data/cmt309/starter/Q3.docx").read_bytes()
MODEL = (ROOT / "reference/cmt309/Q3.docx").read_bytes()
SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(*runs, style="Normal"):
    inside = "".join(one if one.startswith("<") else run(one) for one in runs)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{inside}</w:p>'


def heading(text):
    return para(text, style="Heading1")


def table(*rows):
    cells = ("".join(f"<w:tc>{para(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def word(*blocks):
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {SPACES}>{''.join(blocks)}</w:body>"))
    return saved(document)


def read(data, count=3):
    return read_document(data, "Case study", count, ["Pattern"], TEMPLATE)


def outline(document):
    return [(one.heading, one.words) for one in document.sections]


def with_member(name, content, method=zipfile.ZIP_DEFLATED):
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(MODEL)) as source, zipfile.ZipFile(copy, "w") as target:
        for other in source.namelist():
            if other != name:
                target.writestr(other, source.read(other))
        target.writestr(name, content, method)
    return copy.getvalue()


def test_the_model_report_has_three_studies_with_patterns_and_tables():
    document = read(MODEL)
    source = docx.Document(io.BytesIO(MODEL))
    assert [one.heading for one in document.sections] == [f"Case study {n}" for n in (1, 2, 3)]
    assert document.sections[1].fields == {"Pattern": "Marshlanders and other X"}
    for section, original in zip(document.sections, source.tables, strict=True):
        assert section.tables[0].rows == [[c.text for c in row.cells] for row in original.rows]
    assert document.sections[2].words == sum(len(p.text.split()) for p in source.paragraphs[-2:])
    assert not any(one.is_untouched for one in document.sections)


def test_the_template_is_untouched_and_its_words_do_not_count():
    document = read(TEMPLATE)
    assert document.is_untouched
    assert [(one.words, one.fields["Pattern"]) for one in document.sections] == [(0, "")] * 3


def test_a_half_filled_template_tells_which_studies_were_attempted():
    source = docx.Document(io.BytesIO(TEMPLATE))
    source.tables[1].cell(1, 0).text = "kind"
    document = read(saved(source))
    assert [one.is_untouched for one in document.sections] == [True, False, True]
    assert not document.is_untouched


def test_headings_may_be_bold_run_in_numbered_or_plain():
    data = word(
        para(run("CASE ", "<w:b/>"), run("STUDY 1", "<w:b/>")),
        para("Case study 1 shows that the two corpora differ."),
        para(run("2. Case study two:", "<w:b/>"), " three more words"),
        para("Case Study 3 (Skyfarers)", "<w:r><w:br/></w:r>", "just two"),
    )
    assert outline(read(data)) == [
        ("CASE STUDY 1", 9),
        ("2. Case study two:", 3),
        ("Case Study 3 (Skyfarers)", 2),
    ]


def test_titles_captions_and_references_start_no_study():
    data = word(
        para("Case study report", style="Title"),
        heading("Case study 1"),
        para(run("Case study 1 results", "<w:b/>")),
        heading("Hypothesis"),
        heading("References"),
        para("A book that does not count"),
    )
    document = read(data, count=1)
    assert outline(document) == [("Case study 1", 5)]
    assert document.passages[-1].blocks == [Paragraph("A book that does not count")]


def test_tracked_changes_are_accepted_and_hidden_text_is_left_out():
    data = word(
        heading("Case study 1"),
        para(
            "kept ",
            f"<w:ins>{run('added ')}</w:ins>",
            f"<w:del>{run('deleted ')}</w:del>",
            f"<w:moveFrom>{run('moved ')}</w:moveFrom>",
            run("hidden ", "<w:vanish/>"),
            f"<w:hyperlink>{run('linked')}</w:hyperlink>",
        ),
    )
    document = read(data)
    assert document.sections[0].blocks == [Paragraph("kept added linked")]
    assert document.has_tracked_changes
    assert not read(MODEL).has_tracked_changes


def test_text_boxes_controls_and_frames_count_once_and_tables_never():
    box = f"<w:txbxContent>{para('in a box')}</w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    data = word(
        heading("Case study 1"),
        para(f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"),
        f"<w:sdt><w:sdtContent>{para('a control')}</w:sdtContent></w:sdt>",
        table(["framed"]),
        table(["Filler", "Count"], ["", ""], ["kind", "4"]),
    )
    (section,) = read(data).sections
    assert section.words == 6
    assert [one.rows for one in section.tables] == [[["Filler", "Count"], ["kind", "4"]]]


@pytest.mark.parametrize(
    ("lines", "pattern", "words"),
    [
        (["pattern : \u201cX are Y\u201d", "two words"], "X are Y", 2),
        (["Pattern:", "X are Y", "two words"], "X are Y", 2),
        (["Pattern:", "word " * 20], "", 20),
        (["Pattern: " + "word " * 20], ("word " * 20).strip(), 21),
    ],
)
def test_the_pattern_line_fills_the_field_but_cannot_hide_prose(lines, pattern, words):
    (section,) = read(word(heading("Case study 1"), *map(para, lines))).sections
    assert (section.fields["Pattern"], section.words) == (pattern, words)


def test_a_report_without_headings_keeps_its_text_and_pictures():
    from PIL import Image

    picture, source = io.BytesIO(), docx.Document()
    Image.new("RGB", (2, 2)).save(picture, "PNG")
    source.add_paragraph("All in one")
    source.add_picture(picture)
    (passage,) = read(saved(source)).passages
    assert not passage.is_section
    assert passage.blocks == [Paragraph("All in one"), Picture(picture.getvalue(), "image/png")]


@given(st.lists(st.sampled_from(["don't", "3.5", "well-known", "café", "-", "•"])), st.data())
@settings(max_examples=50, derandomize=True, deadline=None, database=None)
def test_words_are_counted_whatever_parts_them(tokens, data):
    text = "".join(token + data.draw(st.sampled_from([" ", "\t ", "\xa0"])) for token in tokens)
    assert count_words(text) == sum(token not in "-•" for token in tokens)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "damaged"),
        (lambda: MODEL[: len(MODEL) // 2], "cut short"),
        (lambda: b"%PDF-1.7", "PDF"),
        (lambda: b"\xd0\xcf\x11\xe0", "password"),
        (lambda: with_member("word/document.xml", "<w:document"), "damaged"),
        (lambda: with_member("word/document.xml", b" " * (MAX_XML_BYTES + 1)), "more than 8 MB"),
        (lambda: with_member("extra.xml", "<a/>", zipfile.ZIP_BZIP2), "not compressed as"),
        (lambda: word(para("a") * 5001), "more than 5,000"),
    ],
)
def test_a_bad_file_gets_a_clear_message(make, message):
    with pytest.raises(Unreadable, match=message):
        read(make())


def test_a_member_that_lies_about_its_size_is_not_unpacked():
    size = 30_000_000
    honest = with_member("word/document.xml", b" " * size)
    lying = honest.replace(struct.pack("<I", size), struct.pack("<I", 100))
    tracemalloc.start()
    try:
        with pytest.raises(Unreadable, match="damaged"):
            read(lying)
        assert tracemalloc.get_traced_memory()[1] < size / 4
    finally:
        tracemalloc.stop()


def test_an_entity_cannot_pull_in_a_file(tmp_path):
    (tmp_path / "private.txt").write_text("private words")
    xml = (
        f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
        f"<w:document {SPACES}><w:body>{para('before &e;')}</w:body></w:document>"
    )
    (passage,) = read(with_member("word/document.xml", xml)).passages
    assert passage.blocks == [Paragraph("before")]
