"""Question 1: acronyms. Keep the names of this file and of its four functions."""


def read_file(filename: str) -> str:
    """Return the whole text of the file."""
    raise NotImplementedError


def find_acronyms(s: str) -> list[str]:
    """Return each acronym in the text `s` once, in the singular."""
    raise NotImplementedError


def find_long_forms(s: str, acronyms: list[str]) -> dict[str, str | None]:
    """Map each of `acronyms` to its long form in `s`, or to None if `s` gives none."""
    raise NotImplementedError


def replace_acronyms(s: str, d: dict[str, str | None]) -> str:
    """Return `s` with the long forms in `d` for their acronyms, except in defining sentences."""
    raise NotImplementedError
