"""Count the words that fill a pattern's slots in a biased and in a neutral corpus.

Example: python Q3.py "Tidefolk are X" bias_corpus.txt nobias_corpus.txt
"""

import argparse
import re
from collections import Counter
from pathlib import Path

SLOT_NAMES = frozenset({"x", "y"})
ONE_WORD = r"(\w+(?:['\u2019-]\w+)*)"


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a phrase with the slots X and Y, or a regular expression whose groups are slots.

    Case is ignored. Raise ValueError if the pattern is malformed or has no slot.
    """
    pieces = re.split(r"(\w+|\s+)", pattern.strip())
    is_phrase = "(" not in pattern
    expression = rf"(?<!\w){''.join(map(translate, pieces))}(?!\w)" if is_phrase else pattern
    try:
        compiled = re.compile(expression, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a valid regular expression: {error}") from error
    if not compiled.groups:
        raise ValueError(f"{pattern!r} has no slot: use X, Y or a group in brackets")
    return compiled


def translate(piece: str) -> str:
    """Return the regular expression for one word, space or punctuation mark of a phrase."""
    if piece.lower() in SLOT_NAMES:
        return ONE_WORD
    return r"\s+" if piece.isspace() else re.escape(piece)


def count_fillers(pattern: str, text: str) -> dict[str, int]:
    """Count each filler in lower case, commonest first. Two slots give keys like "cat / animal"."""
    fillers = Counter(
        " / ".join(match.groups(default="")).lower()
        for match in compile_pattern(pattern).finditer(text)
    )
    return dict(fillers.most_common())


def count_in_corpora(
    pattern: str, bias_path: str | Path, nobias_path: str | Path
) -> tuple[dict[str, int], dict[str, int]]:
    """Return `dbias` and `dnobias`, the counts of the pattern's fillers in the two files."""
    dbias = count_fillers(pattern, read_corpus(bias_path))
    dnobias = count_fillers(pattern, read_corpus(nobias_path))
    return dbias, dnobias


def read_corpus(path: str | Path) -> str:
    """Return the file's text, tolerating the stray bytes that scraped articles often have."""
    return Path(path).read_text(encoding="utf-8", errors="replace")


def frequency_table(dbias: dict[str, int], dnobias: dict[str, int]) -> list[tuple[str, int, int]]:
    """Return rows of (filler, biased count, neutral count), commonest overall first."""
    rows = [(filler, dbias.get(filler, 0), dnobias.get(filler, 0)) for filler in dbias | dnobias]
    return sorted(rows, key=lambda row: (-row[1] - row[2], row[0]))


def pattern_table(
    pattern: str, bias_path: str = "bias_corpus.txt", nobias_path: str = "nobias_corpus.txt"
) -> list[tuple]:
    """Return the frequency table of a pattern in the two corpora, under a row of headings."""
    counts = count_in_corpora(pattern, bias_path, nobias_path)
    return [("Filler", "Biased", "Neutral"), *frequency_table(*counts)]


def main() -> None:
    """Print the frequency table for the pattern on the command line."""
    parser = argparse.ArgumentParser(description="Count a pattern's slot fillers in two corpora.")
    parser.add_argument("pattern", help="a phrase with X or Y, or a regular expression with groups")
    parser.add_argument("bias_corpus", nargs="?", default="bias_corpus.txt")
    parser.add_argument("nobias_corpus", nargs="?", default="nobias_corpus.txt")
    arguments = parser.parse_args()
    try:
        rows = pattern_table(arguments.pattern, arguments.bias_corpus, arguments.nobias_corpus)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    width = max(len(row[0]) for row in rows)
    for filler, biased, neutral in rows:
        print(f"{filler:<{width}}  {biased:>7}  {neutral:>7}")


if __name__ == "__main__":
    main()
