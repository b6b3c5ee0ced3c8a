"""Texts for Q1 that are built together with their right answers."""

import random
import re
import textwrap
from functools import cache
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

from grader import call

from . import q1_words as words


class Text(NamedTuple):
    written: str
    spelled: str
    long_forms: dict


def acronyms_call(text):
    return call(text.written).returns(list(text.long_forms))


def long_forms_call(text):
    return call(text.written, list(text.long_forms)).returns(text.long_forms)


def replacing_call(text):
    return call(text.written, text.long_forms).returns(text.spelled)


def initials(piece):
    return [word[0].upper() for word in re.findall(r"\w+", re.sub(r"\{\w\}s?", "", piece))]


def is_clear(frame, acronym):
    """No word of the frame could start a long form of the acronym, or prolong its real one."""
    following = frame.partition("{L}")[2].partition("{A}")[0]
    return acronym[0] not in initials(frame) and not set(acronym) & set(initials(following)[:3])


def introduction(draw, frames, acronym, long_form, other=""):
    frame = draw(st.sampled_from([one for one in frames if is_clear(one, acronym)]))
    sentence = frame.format(A=acronym, L=long_form, B=other)
    return sentence, sentence


def mention(frame, acronym, other, long_forms):
    """Return a later sentence as it is written, and as it is spelled out."""
    spelled = frame.format(A=long_forms[acronym] or acronym, B=long_forms[other] or other)
    return frame.format(A=acronym, B=other), spelled[0].upper() + spelled[1:]


def joined(draw, sentences, long_forms, gaps=(" ",)):
    written, spelled = sentences[0]
    for as_written, as_spelled in sentences[1:]:
        gap = draw(st.sampled_from(gaps))
        written, spelled = written + gap + as_written, spelled + gap + as_spelled
    return Text(written, spelled, long_forms)


def some(draw, choices, least, most):
    return draw(st.lists(st.sampled_from(choices), min_size=least, max_size=most, unique=True))


@st.composite
def glossaries(draw, terms=words.PLAIN, *, defined=(1, 3), undefined=(0, 0)):
    entries = some(draw, list(terms.items()), *defined)
    entries += [(acronym, None) for acronym in some(draw, words.UNDEFINED, *undefined)]
    return dict(draw(st.permutations(entries)))


@st.composite
def nested_glossaries(draw):
    return dict(draw(st.permutations(list(draw(st.sampled_from(words.NESTED)).items()))))


@st.composite
def texts(draw, glossary, *, defining=words.DEFINING, later=words.INSIDE, least=0, gaps=(" ",)):
    """Introduce each acronym in turn. After each, mention it or an earlier one `least` to 2 times."""
    long_forms, known = draw(glossary), []
    sentences = [(aside, aside) for aside in some(draw, words.ASIDES, 0, 1)]
    for acronym, long_form in long_forms.items():
        frames = defining if long_form else words.INSIDE
        sentences.append(introduction(draw, frames, acronym, long_form))
        known.insert(0, acronym)
        for number, frame in enumerate(some(draw, later, least, min(2, len(later)))):
            subject = draw(st.sampled_from(known)) if number else acronym
            sentences.append(mention(frame, subject, known[-1], long_forms))
    return joined(draw, sentences, long_forms, gaps)


@st.composite
def wrapped(draw, strategy):
    """Break the lines anywhere, even inside a long form."""
    text = draw(strategy)
    return text._replace(written=textwrap.fill(text.written, draw(st.integers(20, 50))))


@st.composite
def crossed_definitions(draw):
    """The first acronym is mentioned, once, in the sentence that defines the second."""
    frames = words.DEFINING_BESIDE_ANOTHER
    terms = {a: form for a, form in words.PLAIN.items() if any(is_clear(f, a) for f in frames)}
    long_forms = draw(glossaries(terms, defined=(2, 2)))
    first, second = long_forms
    sentences = [
        introduction(draw, words.DEFINING, first, long_forms[first]),
        introduction(draw, frames, second, long_forms[second], first),
        mention(draw(st.sampled_from(words.INSIDE)), second, second, long_forms),
        mention(draw(st.sampled_from(words.INSIDE)), first, first, long_forms),
    ]
    return joined(draw, sentences, long_forms)


@st.composite
def mentions(draw, glossary, frames=words.INSIDE, *, times=(1, 1), asides=words.ASIDES):
    """Acronyms without their long forms, among sentences that have none."""
    long_forms = dict.fromkeys(draw(glossary))
    sentences = [(aside, aside) for aside in some(draw, asides, 1, 2)]
    for acronym in long_forms:
        sentences += [
            mention(one, acronym, acronym, long_forms) for one in some(draw, frames, *times)
        ]
    text = joined(draw, draw(st.permutations(sentences)), {})
    return text._replace(long_forms=dict.fromkeys(sorted(long_forms, key=text.written.index)))


@st.composite
def files(draw, lines, gaps):
    sentences = [(line, line) for line in some(draw, lines, 2, 4)]
    content = joined(draw, sentences, {}, gaps).written + draw(st.sampled_from(["", "\n"]))
    name = draw(st.sampled_from(["text.txt", "my notes.txt", "article"]))
    return call(name).with_files({name: content}).returns(content)


# A long form takes a word from each row. Only the first row's initials can start one, and the
# last row's initials occur in no other row, so it has just one beginning and one end.
ROWS = [
    ["basic", "central", "digital", "formal", "general", "hidden", "local"],
    ["aerial", "electric", "ionic", "mobile", "nuclear", "optical", "postal"],
    ["energy", "image", "motor", "paper", "radio", "signal", "timber"],
    ["journal", "kit", "queue", "valve", "wheel", "zone"],
]
LATER = ["We saw the {A} again, and the {B} too.", "{A}s are now in use in most of the towns."]


@cache
def long_text(size, seed):
    """About `size` characters, with a new acronym in every fourth sentence."""
    rng, phrases = random.Random(f"{size}/{seed}"), list(product(*ROWS))
    long_forms, known, sentences = {}, [], []
    for phrase in rng.sample(phrases, size // 200):
        acronym = "".join(word[0] for word in phrase).upper()
        long_forms[acronym] = " ".join(phrase)
        known.append(acronym)
        sentences.append((f"Our team now owns the {long_forms[acronym]} ({acronym}).",) * 2)
        sentences += [mention(one, rng.choice(known), acronym, long_forms) for one in LATER]
        sentences.append(("Nobody minded, and so the work went on as usual.",) * 2)
    written, spelled = map(" ".join, zip(*sentences, strict=True))
    return Text(written, spelled, long_forms)
