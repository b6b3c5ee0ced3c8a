"""How Q1's answers are compared. Each takes a value of any type."""

import re

from grader import Difference, after, same_type, text


def file_text(value):
    return re.sub(r"\r\n", "\n", value).strip()


def tokens(value):
    """White space counts only where it parts two words."""
    return " ".join(re.sub(r"([^\w\s])", r" \1 ", value).split())


same_file = after(file_text, text())
same_text = after(tokens, text())


def same_text_either_way(got, expected, call):
    """The first acronym's last appearance lies in the sentence that defines the second."""
    acronym, long_form = next(iter(call.args[1].items()))
    replaced = long_form.join(expected.rsplit(acronym, 1))
    return same_text(got, replaced, call) and same_text(got, expected, call)


def letters(long_form):
    if not isinstance(long_form, str):
        return long_form
    if long_form == "None":
        return None
    return re.sub(r"""[-\s"'`\u2018\u2019\u201c\u201d]""", "", long_form).casefold()


def same_long_forms(got, expected):
    """Pairs in another container, and the string "None", are left to `dict_with_none`."""
    try:
        found = dict(got)
    except (TypeError, ValueError):
        return same_type()(got, expected)
    if found.keys() != expected.keys():
        return Difference("The keys are not the acronyms that it was given.")
    for acronym, right in expected.items():
        mine = letters(found[acronym])
        if isinstance(mine, str | None) and mine == letters(right):
            continue
        summary = "A long form is wrong."
        if right is None:
            summary = "An acronym without a long form does not get None."
        elif mine is None:
            summary = "A long form is missed."
        return Difference(summary, f"{acronym}: expected {right!r}, got {found[acronym]!r:.200}")
    return None


def dict_with_none(got, expected):
    if not isinstance(got, dict):
        return same_type()(got, expected)
    if any(isinstance(value, str) and value == "None" for value in got.values()):
        return Difference('It gives the string "None" where None belongs.')
    return None
