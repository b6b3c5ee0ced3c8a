"""Comparing what `evaluate` and `print_predictors` print, in any format, with the reference's.

A comparison fails work only if what should be there is surely absent, or surely something else.
"""

import re
from collections import Counter
from itertools import groupby

from grader import Difference, Undecided, lines_of, scores_in

from .models import ON_MODEL, ON_STAND_IN
from .pairs import codes_in, read_pairs

LABELS = {
    "precision": r"p|pr|pre|prec|precisions?|ppv",
    "recall": r"r|rec|recalls?|sensitivity",
    "F1": r"f[-_ ]?1?(?:[-_ ]?(?:scores?|measures?))?|f-?beta",
    "accuracy": r"acc|accuracy",
}
BASELINE = re.compile(r"base.?line|random(?!_state)|chance|dummy|guess|uniform|majority", re.I)
BY_CHANCE = (0.03, 0.38)
"""Any way of guessing scores within this, and every model of the cases scores above it."""
REFERENCE_ROUNDING = 0.0001
REPORT_SIZE = 12
"""More scores than this, outside the rows of single languages, are more than one baseline's."""


def interrupted(printed):
    for mark, summary in [
        (ON_STAND_IN, "It raised an error on the stand-in for your encoder."),
        (ON_MODEL, "It needs an attribute that the grader's classifiers do not have."),
    ]:
        if mark in printed:
            return Undecided(summary)
    return None


def codes_of(call):
    return sorted(set(call.args[1]))


def overall_scores(printed, codes):
    """Leave out the scores of one language or one pair."""
    named = [len({match[0] for match in codes_in(line, codes)}) for line in lines_of(printed)]
    return [score for score in scores_in(printed, LABELS) if named[score.line] not in (1, 2)]


def reference_scores(expected):
    """Return each model's accepted values by measure. The last three scores are the baseline's."""
    values = [score.value for score in scores_in(expected, {})][:-3]
    return [
        {"precision": [p], "recall": [r], "F1": [f1, 2 * p * r / (p + r)]}
        for p, r, f1 in zip(values[::3], values[1::3], values[2::3], strict=True)
    ]


def showing(scores, values):
    return [one for one in scores if any(one.shows(v, REFERENCE_ROUNDING) for v in values)]


def has_other_numbers(printed):
    """Scores may be there as whole percentages without a sign, or as fractions."""
    return re.search(r"(?<![\d.])[2-9]\d(?![\d.])|\d{3}|\d/\d", printed)


def is_in_whole_numbers(printed, model):
    """Whether all of a model's scores may be there, in hundredths or thousandths with no sign."""
    whole = {int(one) for one in re.findall(r"(?<![\d.])\d{2,3}(?!\.?\d)", printed)}
    return any(
        all(any(abs(v * scale - one) < 1 for v in own for one in whole) for own in model.values())
        for scale in (100, 1000)
    )


def judge_scores(got, expected, call, measures):
    if doubt := interrupted(got):
        return doubt
    scores, doubt = overall_scores(got, codes_of(call)), None
    for number, model in enumerate(reference_scores(expected), 1):
        hits = {measure: showing(scores, values) for measure, values in model.items()}
        labels = {measure: {one.label for one in own} for measure, own in hits.items()}
        for measure in measures:
            detail = f"model {number} has a macro {measure} of {model[measure][0]:.3f}"
            if not hits[measure]:
                if (not scores and has_other_numbers(got)) or is_in_whole_numbers(got, model):
                    return Undecided("No score could be read from the output.", detail)
                if showing(scores_in(got, {}), model[measure]) and len(scores) < 3:
                    return Undecided("The scores could not be told from the languages'.", detail)
                return Difference(f"A model's macro {measure} is missing or wrong.", detail)
            if measure in labels[measure] or ("" in labels[measure] and is_in_order(scores, hits)):
                continue
            is_swapped = "recall" in labels["precision"] and "precision" in labels["recall"]
            if measure != "F1" and is_swapped:
                return Difference("Precision and recall are swapped.", detail)
            if measure != "F1" or "" not in labels[measure]:
                doubt = Undecided(f"It is not clear which number is the macro {measure}.", detail)
    return doubt


def is_in_order(scores, hits):
    """Without labels, only their order tells precision from recall."""
    places = {
        measure: [place for place, one in enumerate(scores) if any(one is hit for hit in own)]
        for measure, own in hits.items()
    }
    return not places["precision"] or not places["recall"] or places["precision"] < places["recall"]


def precision_and_recall(got, expected, call):
    return judge_scores(got, expected, call, ["precision", "recall"])


def f1(got, expected, call):
    return judge_scores(got, expected, call, ["F1"])


def confused_pairs(got, expected, call):
    if doubt := interrupted(got):
        return doubt
    codes = codes_of(call)
    listed, tops = read_pairs(got, codes), read_pairs(expected, codes).blocks
    wanted = Counter(pair for top in tops for pair in top)
    size = wanted.total()
    # A pair may be followed by its two directions, and the baseline may get a list of its own.
    for pairs in (listed.pairs, [pair for pair, _ in groupby(listed.pairs)]):
        ends = [pairs[:size], pairs[-size:]]
        if len(pairs) in (size, size + len(tops[0])) and wanted in map(Counter, ends):
            return None
    if all(set(top) in map(set, listed.blocks) for top in tops):
        return None
    unreadable = Undecided("The most confused pairs could not be read from the output.")
    if not listed.pairs:
        is_announced = listed.has_matrix or re.search(r"confus|pair|mix|mistak", got, re.I)
        is_unreadable = is_announced or not listed.is_clear
        return unreadable if is_unreadable else Difference("No pairs of languages are printed.")
    if not listed.is_clear or languages_in(listed.pairs) == languages_in(wanted.elements()):
        return unreadable
    if missing := wanted - Counter(listed.pairs):
        return Difference(
            "One of a model's ten most confused pairs is missing.", " - ".join(next(iter(missing)))
        )
    if sum(len(set(block)) > len(tops[0]) for block in listed.blocks) >= len(tops):
        return Difference("More than the ten most confused pairs are printed.")
    return unreadable


def languages_in(pairs):
    return Counter(code for pair in pairs for code in pair)


def reports_something(got, expected, call):
    codes = codes_of(call)
    has_report = overall_scores(got, codes) or read_pairs(got, codes).pairs
    return interrupted(got) or bool(has_report) or Difference("No model is reported on.")


def baseline(got, expected, call):
    if doubt := interrupted(got):
        return doubt
    lines, scores = lines_of(got), overall_scores(got, codes_of(call))
    low = [one for one in scores if BY_CHANCE[0] < one.value < BY_CHANCE[1]]
    high = [one for one in scores if BY_CHANCE[1] <= one.value < 1]
    if not high and not read_pairs(got, codes_of(call)).pairs and not has_other_numbers(got):
        return Difference("No model is reported on, so there is nothing to set a baseline against.")
    unclear = Undecided("It is not clear which number is the random baseline's score.")
    named = [number for number, line in enumerate(lines) if BASELINE.search(line)]
    if not named:
        last = [one for one in low if not high or one.line >= high[-1].line]
        if 0 < len(last) <= REPORT_SIZE:
            return None
        is_unclear = low or (not scores and has_other_numbers(got))
        return unclear if is_unclear else Difference("No baseline's score is printed.")
    if any(one.line >= named[0] for one in low):
        return None
    own = [one.value for one in scores if one.line >= named[-1]]
    earlier = {one.value for one in scores if one.line < named[-1]}
    if own and all(value == 1 or value in earlier for value in own):
        return Difference("The baseline scores as well as a model, or better, so it is not random.")
    if low or re.search(r"\d", "".join(lines[named[-1] :])):
        return unclear
    return Difference("No baseline's score is printed.")


def bigrams_in(printed, bigrams):
    """Return the model's bigrams that are printed, and the rest of the text."""
    whole = re.compile(f"(?<![a-z])(?:{'|'.join(bigrams)})(?![a-z])")
    text = "\n".join(lines_of(printed)).replace("&lt;", "<").replace("&gt;", ">")
    return set(whole.findall(text)), whole.sub(" ", text)


def same_predictors(got, expected, call):
    if doubt := interrupted(got):
        return doubt
    bigrams = call.args[4]["bigrams"]
    (found, rest), (wanted, _) = bigrams_in(got, bigrams), bigrams_in(expected, bigrams)
    if found == wanted:
        return None
    letters = "".join(sorted({letter for bigram in bigrams for letter in bigram} - {"<", ">"}))
    loose = "".join(re.findall(f"(?<![a-z])[{letters}]+(?![a-z])", rest.lower()))
    if len(loose) >= max(len(wanted), 3) or re.search(f"<[{letters}]>", got):
        return Undecided("The bigrams could not be read from the output.")
    if not found:
        return Difference("No bigrams are printed.")
    if len(found) != len(wanted):
        return Difference("It does not print n bigrams.", f"{len(found)}, not {len(wanted)}")
    return Difference("These are not the most useful bigrams.", f"{min(wanted - found)} is missing")
