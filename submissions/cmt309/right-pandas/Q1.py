"""A made-up sample that treats the text as a table with one row for each word."""

import re
from pathlib import Path

import pandas as pd

STOP_WORDS = frozenset("a an and as at by for from in of on or the to with".split())


def read_file(filename):
    """Load a UTF-8 file."""
    return Path(filename).read_text(encoding="utf-8").strip()


def word_table(text):
    """One row per word: the gap before it, its sentence number and its acronym ('' if none)."""
    rows = re.findall(r"(\W*)(\w+(?:['’]\w+)*)", re.sub(r"\W+\Z", "", text))
    table = pd.DataFrame(rows, columns=["gap", "word"], dtype=object)
    table["opens"] = table["gap"].str.contains(".", regex=False).astype(bool)
    table["sentence"] = table["opens"].cumsum()
    is_acronym = table["word"].str.fullmatch(r"[A-Z]{2,}s?").astype(bool)
    table["acronym"] = table["word"].str.rstrip("s").where(is_acronym, "")
    return table


def find_acronyms(s):
    """List the acronyms, the most frequent first."""
    column = word_table(s)["acronym"]
    return column[column != ""].value_counts().index.tolist()


def spells(letters, words):
    """Say whether exactly these lower-case words make up the letters."""
    pattern = ""
    for position, word in enumerate(words):
        pattern += re.escape(word[0])
        if word not in STOP_WORDS:
            pattern += "".join(f"{later}?" for later in word[1:] if later in letters)
        elif 0 < position < len(words) - 1:
            pattern += "?"
    return re.fullmatch(pattern, letters) is not None


def best_window(letters, rows):
    """Try the windows of one sentence's (gap, word, acronym) rows and keep the fullest."""
    scored = []
    for start, (_, opening, _) in enumerate(rows):
        if opening[0].lower() != letters[0]:
            continue
        words, text, content = [], "", 0
        for gap, word, acronym in rows[start:]:
            content += word.lower() not in STOP_WORDS
            if acronym or content > len(letters):
                break
            text += gap + word if words else word
            words.append(word.lower())
            if content and spells(letters, words):
                scored.append((content, not re.search(r"[^\w\s-]", text), -len(words), text))
    return re.sub(r"\s+", " ", max(scored)[-1]).lower() if scored else None


def find_long_forms(s, acronyms):
    """Look each acronym up in the first sentence that has it."""
    table = word_table(s)
    home = table.groupby("acronym")["sentence"].min().to_dict()
    members = table.groupby("sentence").indices
    rows = table[["gap", "word", "acronym"]].to_numpy()
    return {
        acronym: best_window(acronym.lower(), rows[members[home[acronym]]].tolist())
        if acronym in home else None
        for acronym in acronyms
    }


def replace_acronyms(s, d):
    """Swap in the long forms, leaving every defining sentence wholly alone."""
    table = word_table(s)
    known = table[table["acronym"].isin([key for key, value in d.items() if value])]
    defining = known.groupby("acronym")["sentence"].min()
    targets = known[~known["sentence"].isin(defining)]
    words = table["word"].tolist()
    for row in targets.itertuples():
        phrase = d[row.acronym] + row.word.removeprefix(row.acronym)
        words[row.Index] = phrase[0].upper() + phrase[1:] if row.opens else phrase
    body = "".join(gap + word for gap, word in zip(table["gap"], words))
    return body + re.search(r"\W*\Z", s).group()
