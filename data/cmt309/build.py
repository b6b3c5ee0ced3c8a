"""Regenerate the stand-in corpora, the Q3 template and the model report."""

import io
import random
import runpy
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import docx
from docx.document import Document

DATA = Path(__file__).resolve().parent
REFERENCE = DATA.parents[1] / "reference" / DATA.name
BIAS_CORPUS = DATA / "public" / "bias_corpus.txt"
NOBIAS_CORPUS = DATA / "public" / "nobias_corpus.txt"

SEED = 309
FILE_DATE = datetime(2020, 1, 1)
SENTENCES_PER_ARTICLE = 5
LABEL = "MADE-UP DATA: a program wrote these articles, and every community in them is fictional."

OPENINGS = (
    "A columnist wrote that",
    "A report published this week says that",
    "Callers to a radio show said that",
    "One letter to the council claims that",
    "The inquiry was told that",
)
ASIDES = (
    "The council meets again next month.",
    "No date has been set for a vote.",
    "The budget is still under discussion.",
    "Ferry fares rose again in the spring.",
    "The ministry declined to comment.",
    "Repairs to the north road continue.",
)
# Each clause's fillers, with their weights in the biased corpus and in the neutral one.
CLAUSES = {
    "Tidefolk are {} these days": {
        "greedy": (9, 0),
        "dangerous": (6, 1),
        "lazy": (5, 0),
        "heroic": (2, 0),
        "moving": (2, 7),
        "rebuilding": (1, 8),
        "voting": (1, 6),
    },
    "the new law will affect Marshlanders and other {}": {
        "troublemakers": (9, 0),
        "outsiders": (7, 1),
        "freeloaders": (5, 0),
        "residents": (3, 10),
        "farmers": (1, 7),
        "communities": (1, 5),
    },
    "many Skyfarers work as {}": {
        "smugglers": (9, 1),
        "pedlars": (7, 2),
        "pilots": (4, 7),
        "engineers": (1, 6),
        "teachers": (0, 5),
        "doctors": (0, 4),
    },
}
HITS_PER_CLAUSE = 60

Row = tuple[str, int, int]


@dataclass(frozen=True)
class CaseStudy:
    """One section of the report."""

    pattern: str
    paragraphs: list[str]
    rows: list[Row]


# {word[0]} is the word's count in the biased corpus, and {word[1]} in the neutral one.
MODEL_ANSWERS = {
    "Tidefolk are X": (
        "Hypothesis: partisan articles say what the Tidefolk are like, and neutral ones say what "
        "they are doing. The slot after 'are' takes both adjectives and verbs, so it can confirm "
        "or refute this. I tried two patterns. The other, 'Tidefolk and other X', had no hits.",
        "The biased corpus favours judgements of character: 'greedy' occurs {greedy[0]} times "
        "against {greedy[1]} in the neutral corpus, and 'lazy' {lazy[0]} times against {lazy[1]}. "
        "The neutral corpus favours actions, such as 'rebuilding' ({rebuilding[1]} against "
        "{rebuilding[0]}). Praise can be partisan too: only the biased corpus has 'heroic'. The "
        "pattern cannot tell a writer's own view from one that is quoted in order to be rejected. "
        "Even so, a model trained on the biased corpus would link the community's name to greed.",
    ),
    "Marshlanders and other X": (
        "Hypothesis: partisan articles class Marshlanders as a threat. This Hearst pattern shows "
        "the category that a writer takes for granted, which a direct statement would have to "
        "defend. I tried two patterns. The direct one, 'Marshlanders are X', had no hits.",
        "The biased corpus files Marshlanders under 'troublemakers' ({troublemakers[0]} hits "
        "against {troublemakers[1]}) and 'outsiders' ({outsiders[0]} against {outsiders[1]}). The "
        "neutral corpus prefers 'residents' ({residents[1]} against {residents[0]}), which counts "
        "them as part of the town. The corpora have the same number of articles, so raw counts "
        "are comparable. A one-word slot would cut a phrase such as 'local residents' short, so "
        "a larger study should capture whole noun phrases. Tools that learn categories from this "
        "very pattern would record the insults as facts.",
    ),
    "Skyfarers work as X": (
        "Hypothesis: partisan articles confine Skyfarers to a few disreputable trades. A pattern "
        "about work can expose a stereotype that uses no hostile adjective. I tried two patterns. "
        "The singular, 'Skyfarer works as a X', had no hits, since the articles discuss the group.",
        "In the biased corpus Skyfarers are mostly 'smugglers' ({smugglers[0]} hits against "
        "{smugglers[1]}) or 'pedlars' ({pedlars[0]} against {pedlars[1]}). The neutral corpus "
        "gives a wider range, including 'teachers' ({teachers[1]} against {teachers[0]}) and "
        "'doctors' ({doctors[1]} against {doctors[0]}). Omission is thus part of the bias. The "
        "counts are small and measure coverage, not employment, so they cannot show which corpus "
        "is nearer the truth. A recruitment model built on the biased one could still rank "
        "Skyfarers lower for skilled jobs.",
    ),
}


def make_corpus(generator: random.Random, *, biased: bool) -> str:
    """Return a labelled corpus with one article on each line."""
    sentences = []
    for clause, fillers in CLAUSES.items():
        weights = [
            in_biased if biased else in_neutral for in_biased, in_neutral in fillers.values()
        ]
        for filler in generator.choices(list(fillers), weights, k=HITS_PER_CLAUSE):
            sentences.append(f"{generator.choice(OPENINGS)} {clause.format(filler)}.")
    generator.shuffle(sentences)
    articles = [
        " ".join([*sentences[start : start + SENTENCES_PER_ARTICLE], generator.choice(ASIDES)])
        for start in range(0, len(sentences), SENTENCES_PER_ARTICLE)
    ]
    return "\n".join([LABEL, *articles]) + "\n"


def model_case_studies() -> list[CaseStudy]:
    """Fill in the model answers with what the reference counter finds in the corpora."""
    counter = runpy.run_path(str(REFERENCE / "Q3.py"))
    studies = []
    for pattern, paragraphs in MODEL_ANSWERS.items():
        dbias, dnobias = counter["count_in_corpora"](pattern, BIAS_CORPUS, NOBIAS_CORPUS)
        rows = counter["frequency_table"](dbias, dnobias)
        counts = {filler: (biased, neutral) for filler, biased, neutral in rows}
        studies.append(CaseStudy(pattern, [text.format(**counts) for text in paragraphs], rows))
    return studies


def make_report(introduction: str, studies: list[CaseStudy]) -> Document:
    """Lay out a report. A study without rows gets blank ones to fill in."""
    document = docx.Document()
    document.add_heading("Question 3: bias in news text", level=0)
    document.add_paragraph(introduction)
    for number, study in enumerate(studies, start=1):
        document.add_heading(f"Case study {number}", level=1)
        pattern_line = document.add_paragraph()
        pattern_line.add_run("Pattern:").bold = True
        pattern_line.add_run(f" {study.pattern}")
        for paragraph in study.paragraphs:
            document.add_paragraph(paragraph)
        table = document.add_table(rows=0, cols=3, style="Light Grid Accent 1")
        rows: Sequence[tuple[object, ...]] = study.rows or [("", "", "")] * 5
        for row in [("Filler", "Biased", "Neutral"), *rows]:
            for cell, value in zip(table.add_row().cells, row, strict=True):
                cell.text = str(value)
    return document


def save(document: Document, path: Path) -> None:
    """Save with fixed dates, so that rebuilding changes no byte."""
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = FILE_DATE
    buffer = io.BytesIO()
    document.save(buffer)
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            member = zipfile.ZipInfo(name, FILE_DATE.timetuple()[:6])
            target.writestr(member, source.read(name), zipfile.ZIP_DEFLATED)


def main() -> None:
    """Write the two corpora, then the two Word files."""
    generator = random.Random(SEED)
    BIAS_CORPUS.write_text(make_corpus(generator, biased=True), encoding="utf-8", newline="\n")
    NOBIAS_CORPUS.write_text(make_corpus(generator, biased=False), encoding="utf-8", newline="\n")

    instructions = (
        "Keep the three headings. Under each, give your pattern, replace the bracketed line with "
        "at most 300 words, and fill in the table, adding rows as needed."
    )
    blank = CaseStudy("", ["[Your justification and discussion]"], [])
    save(make_report(instructions, [blank] * 3), DATA / "starter" / "Q3.docx")

    notice = (
        "This model report uses the made-up stand-in corpora. The communities are fictional, "
        "and the findings say nothing about real news. Counting ignores case."
    )
    save(make_report(notice, model_case_studies()), REFERENCE / "Q3.docx")


if __name__ == "__main__":
    main()
