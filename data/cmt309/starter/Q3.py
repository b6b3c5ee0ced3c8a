"""Question 3: bias in news text. This script is for your own use: hand in only Q3.docx."""

from pathlib import Path


def count_fillers(pattern: str, text: str) -> dict[str, int]:
    """Return how often each word fills the slot of `pattern` in `text`."""
    raise NotImplementedError


def main() -> None:
    """Count one pattern's fillers in both corpora and print them side by side."""
    pattern = ""  # Your pattern goes here.
    dbias = count_fillers(pattern, Path("bias_corpus.txt").read_text(encoding="utf-8"))
    dnobias = count_fillers(pattern, Path("nobias_corpus.txt").read_text(encoding="utf-8"))

    print("Filler", "Biased", "Neutral", sep="\t")
    for filler in sorted(dbias | dnobias):
        print(filler, dbias.get(filler, 0), dnobias.get(filler, 0), sep="\t")


if __name__ == "__main__":
    main()
