"""Q1: acronyms, and the quality and efficiency of the code."""

from grader import (
    Function,
    Part,
    Quality,
    call,
    equal,
    fast,
    fixed,
    generated,
    same_type,
    scales,
    style,
    unordered,
)

from . import q1_mistakes as mistakes
from . import q1_words as words
from .q1_compare import dict_with_none, same_file, same_long_forms, same_text, same_text_either_way
from .q1_prose import HARDER_EXAMPLE, HIDDEN, RUNNING_EXAMPLE
from .q1_texts import (
    acronyms_call,
    crossed_definitions,
    files,
    glossaries,
    long_forms_call,
    long_text,
    mentions,
    nested_glossaries,
    replacing_call,
    texts,
    wrapped,
)

SAME_ACRONYMS = unordered(equal())
PLAIN = glossaries()
ANY_LENGTH = glossaries(defined=(1, 2), undefined=(0, 3))
SOME_UNDEFINED = glossaries(defined=(1, 2), undefined=(1, 2))


def on_prose(make, marks, hidden_marks):
    return [
        fixed("Is right on the running example", make(RUNNING_EXAMPLE), marks=marks, public=True),
        fixed("Is right on other written passages", *map(make, HIDDEN), marks=hidden_marks),
    ]


def on_texts(make, *rows):
    """Each row varies one thing in otherwise plain texts, so that one fault fails one criterion."""
    return [
        generated(sentence, strategy.map(make), marks=marks, count=20)
        for sentence, marks, strategy in rows
    ]


Q1A = Part(
    "Q1a",
    "Reading a text and finding its acronyms",
    Function(
        "Q1.py",
        "read_file",
        fixed("Reads the example file", call("acronym_example.txt"), marks=0.5, public=True),
        generated(
            "Reads the file that it is given", files(words.ASIDES, [" "]), marks=0.5, count=10
        ),
        generated(
            "Keeps line breaks and the spaces beside them",
            files(words.ASIDES, [*words.LINE_BREAKS, "\n  "]),
            marks=0.5,
            count=20,
        ),
        generated("Decodes UTF-8", files(words.NOT_ASCII, [" "]), marks=0.5, count=6),
        compare=same_file,
        mistakes=mistakes.READING,
    ),
    Function(
        "Q1.py",
        "find_acronyms",
        *on_prose(acronyms_call, 0.5, 0.25),
        *on_texts(
            acronyms_call,
            ("Finds acronyms of any length", 1.25, mentions(ANY_LENGTH)),
            ("Lists each acronym once", 0.5, mentions(PLAIN, times=(2, 3))),
            ("Gives a plural in the singular", 0.75, mentions(PLAIN, words.PLURAL)),
            ("Finds acronyms beside punctuation", 0.5, mentions(PLAIN, words.PUNCTUATED)),
            (
                "Passes over lone capitals, and gives an empty list if there is no acronym",
                0.5,
                mentions(glossaries(defined=(0, 1)), asides=words.LONE_CAPITALS),
            ),
            (
                "Tells an acronym from a longer one that holds it",
                0.25,
                mentions(nested_glossaries()),
            ),
        ),
        fixed(
            "Returns a list",
            acronyms_call(RUNNING_EXAMPLE),
            marks=0.5,
            public=True,
            compare=same_type(),
            minor=True,
        ),
        compare=SAME_ACRONYMS,
        mistakes=mistakes.FINDING,
    ),
)

Q1B = Part(
    "Q1b",
    "Finding long forms",
    Function(
        "Q1.py",
        "find_long_forms",
        *on_prose(long_forms_call, 1, 0.75),
        fixed(
            "Is right on an example of the harder kinds",
            long_forms_call(HARDER_EXAMPLE),
            marks=0.25,
            public=True,
        ),
        *on_texts(
            long_forms_call,
            ("Finds a long form before its acronym", 1.5, texts(PLAIN, defining=words.BEFORE)),
            ("Finds a long form after its acronym", 1.5, texts(PLAIN, defining=words.AFTER)),
            ("Gives None where there is no long form", 1, texts(SOME_UNDEFINED)),
            ("Allows small words in a long form", 1, texts(glossaries(words.WITH_SMALL_WORDS))),
            ("Takes a hyphen to separate words", 0.75, texts(glossaries(words.HYPHENATED))),
            ("Lets one word give several letters", 0.75, texts(glossaries(words.SEVERAL_LETTERS))),
            ("Takes the whole phrase", 0.5, texts(glossaries(words.EARLY_LETTERS))),
            (
                "Counts a plural as a first mention",
                0.5,
                texts(PLAIN, defining=words.DEFINING_PLURALS),
            ),
            ("Does not find an acronym inside a longer one", 0.5, texts(nested_glossaries())),
            ("Follows a sentence across line breaks", 0.25, wrapped(texts(PLAIN))),
            (
                "Ends a sentence only at a dot",
                0.25,
                texts(PLAIN, defining=words.DEFINING_ACROSS_MARKS),
            ),
        ),
        fixed(
            'Returns a dict, with None rather than "None"',
            long_forms_call(RUNNING_EXAMPLE),
            marks=0.5,
            public=True,
            compare=dict_with_none,
            minor=True,
        ),
        compare=same_long_forms,
        mistakes=mistakes.LONG_FORMS,
    ),
)


def mentioned(later=words.INSIDE, glossary=PLAIN, **options):
    return texts(glossary, later=later, least=1, **options)


Q1C = Part(
    "Q1c",
    "Spelling acronyms out",
    Function(
        "Q1.py",
        "replace_acronyms",
        *on_prose(replacing_call, 1, 0.5),
        *on_texts(
            replacing_call,
            ("Replaces an acronym after the sentence that defines it", 2, mentioned()),
            ("Leaves an acronym that has no long form", 1, mentioned(glossary=SOME_UNDEFINED)),
            ("Keeps a plural's s", 1, mentioned(words.PLURAL)),
            ("Starts a sentence with a capital", 1, mentioned(words.OPENING)),
            (
                "Knows where a sentence starts, whatever the line breaks",
                0.5,
                mentioned(words.OPENING + words.AFTER_A_LINE_BREAK, gaps=words.LINE_BREAKS),
            ),
            (
                "Keeps a long form's own capitals",
                0.5,
                mentioned(words.OPENING + words.INSIDE[:2], glossaries(words.WITH_CAPITALS)),
            ),
            ("Replaces every acronym in a sentence", 0.5, mentioned(words.REPEATED)),
            ("Keeps the punctuation beside an acronym", 0.5, mentioned(words.PUNCTUATED)),
            ("Replaces whole acronyms only", 0.5, mentioned(glossary=nested_glossaries())),
            (
                "Leaves plurals and repeats in the defining sentence",
                0.5,
                mentioned(defining=words.DEFINING_PLURALS + words.DEFINING_TWICE),
            ),
        ),
        generated(
            "Copes with a sentence that defines one acronym and mentions another",
            crossed_definitions().map(replacing_call),
            marks=0.5,
            count=10,
            compare=same_text_either_way,
        ),
        compare=same_text,
        mistakes=mistakes.REPLACING,
    ),
)

QUALITY = Part(
    "Q1quality",
    "How well Q1.py reads",
    Quality(
        "Q1.py",
        style("docstrings", marks=1),
        style("names", marks=1),
        style("dead code", marks=0.8),
        style("complexity", marks=0.6),
        style("lint", marks=0.6),
    ),
)

SIZES = 16_000, 256_000


def timed(name, make_call, compare):
    def make(size, seed):
        return make_call(long_text(size, seed))

    return Function(
        "Q1.py",
        name,
        fast("Is fast on a long text", make, size=SIZES[1], marks=0.5, within=50, needs=name),
        scales("Takes time in proportion to the text", make, sizes=SIZES, marks=0.5, needs=name),
        compare=compare,
    )


EFFICIENCY = Part(
    "Q1efficiency",
    "How fast Q1.py runs",
    timed("find_acronyms", acronyms_call, SAME_ACRONYMS),
    timed("find_long_forms", long_forms_call, same_long_forms),
    timed("replace_acronyms", replacing_call, same_text),
)

PARTS = [Q1A, Q1B, Q1C, QUALITY, EFFICIENCY]
EQUIVALENT = []
