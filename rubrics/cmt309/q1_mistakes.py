"""Known mistakes in Q1, as changes to the reference."""

from grader import Mistake

READ = "return file.read()"
READING = [
    Mistake("You read only the first line. Read them all.", {READ: "return file.readline()"}),
    Mistake(
        "You return a list of lines. Return one string.",
        {READ: "return file.readlines()"},
        credit=0.5,
    ),
    Mistake(
        "You drop the line breaks. Keep the text as it is.",
        {READ: 'return file.read().replace("\\n", "")'},
        credit=0.25,
    ),
    Mistake(
        "You turn the line breaks into spaces. Keep the text as it is.",
        {READ: 'return file.read().replace("\\n", " ")'},
        credit=0.25,
    ),
    Mistake('You decode the file wrongly. Use encoding="utf-8".', {'"utf-8"': '"latin-1"'}),
]

FOUND = 'list(dict.fromkeys(match["acronym"] for match in ACRONYM.finditer(s)))'
FINDING = [
    Mistake("You return a set. Turn it into a list.", {FOUND: f"set({FOUND})"}),
    Mistake(
        "You list an acronym each time that it occurs. List it once.",
        {FOUND: '[match["acronym"] for match in ACRONYM.finditer(s)]'},
    ),
    Mistake(
        "You keep the plural s. ROVs is an occurrence of ROV.",
        {'match["acronym"] for match': "match.group() for match"},
    ),
    Mistake(
        "You miss an acronym that occurs only in the plural. Allow an s after the capitals.",
        {"(?P<plural>s?)": "(?P<plural>)"},
    ),
    Mistake(
        'You take a lone capital, such as "I", for an acronym. It needs two or more.',
        {"[A-Z]{2,}": "[A-Z]+"},
    ),
    Mistake("You miss acronyms of two letters.", {"[A-Z]{2,}": "[A-Z]{3,}"}),
]

LONGEST = "max(phrases, key=len, default=None)"
LONG_FORMS = [
    Mistake(
        'You give the string "None". Give the value None, without quotes.',
        {"default=None": 'default="None"'},
    ),
    Mistake(
        "You leave out acronyms that have no long form. Map them to None.",
        {"in acronyms}": "in acronyms if long_form_in(sentences[first[acronym]], acronym)}"},
        credit=0.5,
    ),
    Mistake(
        "You look only before the acronym. The long form may also follow it.",
        {"WORD.finditer(sentence)": "WORD.finditer(sentence.partition(acronym)[0])"},
        credit=0.3,
    ),
    Mistake(
        "You look only after the acronym. The long form may also come before it.",
        {"WORD.finditer(sentence)": "WORD.finditer(sentence, sentence.index(acronym))"},
        credit=0.3,
    ),
    Mistake(
        "You stop as soon as you have all the letters. Take the whole phrase.",
        {LONGEST: "min(phrases, key=len, default=None)"},
    ),
    Mistake(
        'You need a letter from every word. A small word such as "of" may give none.',
        {"word.lower() in SMALL_WORDS": "False"},
    ),
    Mistake(
        "You take a hyphenated pair for one word. A hyphen separates words, as a space does.",
        {r'r"\w+"': r'r"[\w-]+"', "for letter in word:": 'for letter in word.split("-")[0]:'},
    ),
    Mistake(
        "You take only first letters. A word may give later letters too, as in DNA.",
        {"for letter in word:": "for letter in word[0]:"},
    ),
    Mistake(
        "You find an acronym inside a longer one, such as US in USB. Match whole words.",
        {"sentences[first[acronym]]": "next(one for one in sentences if acronym in one)"},
    ),
    Mistake(
        "You search the last sentence that holds the acronym. The long form is in the first.",
        {"numbers.setdefault(acronym, number)": "numbers[acronym] = number"},
    ),
]

CAPITAL = "long_form[0].upper() + long_form[1:]"
REPLACING = [
    Mistake(
        "You also replace an acronym in the sentence that defines it. Leave it there.",
        {"if number in defining": "if False"},
        credit=0.4,
    ),
    Mistake(
        "You drop the plural s. Add it to the end of the long form.",
        {'long_form + match["plural"]': "long_form"},
    ),
    Mistake(
        "You leave plurals alone. ROVs is an occurrence of ROV.",
        {"if long_form is None:": 'if long_form is None or match["plural"]:'},
    ),
    Mistake(
        "A long form that starts a sentence needs a capital letter.",
        {CAPITAL: "long_form"},
        credit=0.25,
    ),
    Mistake(
        "str.capitalize also lowers the other letters. Change only the first.",
        {CAPITAL: "long_form.capitalize()"},
    ),
    Mistake(
        "You give every word of the long form a capital. Change only the first letter.",
        {CAPITAL: "long_form.title()"},
        credit=0.25,
    ),
    Mistake(
        "You replace only the first acronym in a sentence. Replace them all.",
        {"sub(replacement, sentence)": "sub(replacement, sentence, count=1)"},
    ),
    Mistake(
        'You write "None" for an acronym that has no long form. Leave it as it is.',
        {"return match.group()": 'return "None" + match["plural"]'},
    ),
    Mistake(
        "You lose the text's last dot. Keep all the punctuation.",
        {"enumerate(sentences)\n    )": 'enumerate(sentences)\n    ).removesuffix(".")'},
        credit=0.75,
    ),
    Mistake(
        "You add a dot at the end. Splitting at dots leaves an empty piece after the last one.",
        {"enumerate(sentences)\n    )": 'enumerate(sentences)\n    ) + "."'},
        credit=0.75,
    ),
]
