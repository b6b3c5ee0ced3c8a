"""Judging the record of fits that `watching.watch_tuning` returns."""

from collections import Counter
from statistics import fmean

from grader import Difference, Undecided

TUNED = {"nb": "alpha", "lr": "C"}
FLOOR = 0.8
"""The share of an ordinary model's right answers that the student's must reach."""
COVERED = 0.85
"""Folds that are cut by hand may leave a few words over."""
TIE = 0.001
UNSEEN = Undecided("The grader could not follow how the models were fitted and scored.")


def unusable(seen, call):
    """Return why there is no record to judge, if there is none."""
    if error := seen.get("error on the stand-in"):
        return Undecided("It raised an error on the stand-in for your encoder.", error)
    if "fits" not in seen:
        return Difference("It does not return a classifier and an encoder.")
    if seen["final"] is None:
        return Undecided("The classifier is not one of the scikit-learn models in the brief.")
    family = final_fit(seen)["setting"]["family"]
    if family.endswith("NB") != (call.args[0] == "nb"):
        return Difference("The classifier is not of the type that was asked for.", family)
    return None


def final_fit(seen):
    return seen["fits"][seen["final"]]


def predicts_well(seen, expected, call):
    if difference := unusable(seen, call):
        return difference
    truth = [language for _, language in call.kwargs["new"]]
    own, ordinary = (
        sum(isinstance(a, str) and a == b for a, b in zip(seen[name], truth, strict=False))
        for name in ("guesses", "ordinary guesses")
    )
    return own >= FLOOR * ordinary or Difference(
        "The classifier names far fewer languages rightly than an ordinary one of its kind.",
        f"{own} of {len(truth)} new words, against {ordinary}",
    )


def returns_a_model(seen, expected, call):
    return unusable(seen, call)


def keeps_the_encoder(seen, expected, call):
    if difference := unusable(seen, call):
        return difference
    return seen["encoder is kept"] or Difference("The given encoder was refitted or replaced.")


def fits_all_words(seen, expected, call):
    if difference := unusable(seen, call):
        return difference
    used, given = len(final_fit(seen)["saw"]), len(call.args[1])
    return used >= given or Difference(
        "The classifier is fitted on only some of the words.", f"{used} of {given}"
    )


def tries_several(seen, expected, call):
    if difference := unusable(seen, call):
        return difference
    name = TUNED[call.args[0]]
    if len({fit["setting"].get(name) for fit in seen["fits"]}) > 1:
        return None
    return UNSEEN if seen["has gaps"] else Difference(f"It fits only one value of {name}.")


def held_out(fit):
    """Return the guesses for words that the fit had not seen."""
    saw = set(fit["saw"])
    return {word: guess for word, guess in fit["guessed"] if word not in saw}


def trials(seen, k):
    """Return the fits that were scored on held-out words by setting, and the returned setting."""
    fits, final = seen["fits"], final_fit(seen)
    scored = [fit for fit in fits if held_out(fit)]
    # What the trials all share does not count: the last fit may well get more iterations.
    names = {name for fit in scored for name in fit["setting"]}
    varied = [name for name in names if len({fit["setting"].get(name) for fit in scored}) > 1]

    def setting(fit):
        return tuple((name, fit["setting"].get(name)) for name in sorted(varied))

    grouped = {}
    for fit in scored:
        if fit is not final or len(grouped.get(setting(fit), ())) < k:
            grouped.setdefault(setting(fit), []).append(fit)
    return grouped, setting(final)


def is_unclear(seen):
    """Whether rows were not recognised, or part-fits were scored in some way that was not seen."""
    others = [fit for fit in seen["fits"] if fit is not final_fit(seen)]
    rows = (row for fit in others for row in [*fit["saw"], *(row for row, _ in fit["guessed"])])
    is_never_asked = others and not any(fit["guessed"] for fit in others)
    return seen["has gaps"] or is_never_asked or any(row is None for row in rows)


def are_folds(fits, k):
    held = [word for fit in fits[:k] for word in held_out(fit)]
    pool = set(held).union(*(fit["saw"] for fit in fits[:k]))
    # Trained on the other folds, and not on one fold alone.
    is_trained = all(
        len(fit["saw"]) + len(held_out(fit)) >= COVERED * len(pool) for fit in fits[:k]
    )
    return len(fits) >= k and is_trained and len(held) == len(set(held)) >= COVERED * len(pool)


def uses_k_folds(seen, expected, call):
    if difference := unusable(seen, call):
        return difference
    if is_unclear(seen):
        return UNSEEN
    k = call.kwargs.get("k", 3)
    grouped, _ = trials(seen, k)
    if not grouped:
        return Difference("No model is scored on words that it was not fitted on.")
    return any(are_folds(fits, k) for fits in grouped.values()) or Difference(
        "The held-out words are not k folds.", f"k is {k}"
    )


def macro_f1s(pairs, languages):
    """Return macro F1 by each accepted definition, for pairs of a language and a guess."""
    true, guessed = (Counter(column) for column in zip(*pairs, strict=True))
    hits = Counter(language for language, guess in pairs if language == guess)
    found = []
    for codes in (true | guessed, true, languages):
        precision = fmean(hits[code] / (guessed[code] or 1) for code in codes)
        recall = fmean(hits[code] / (true[code] or 1) for code in codes)
        found.append(fmean(2 * hits[code] / (true[code] + guessed[code] or 1) for code in codes))
        found.append(2 * precision * recall / (precision + recall or 1))
    return found


def accuracies(pairs, languages):
    return [fmean(language == guess for language, guess in pairs)]


def is_best(chosen, folds, measure, languages):
    """Scores may be averaged over the folds, or taken over all their words at once."""
    scores = {}
    for setting, own in folds.items():
        by_fold = zip(*(measure(pairs, languages) for pairs in own), strict=True)
        pooled = measure([pair for pairs in own for pair in pairs], languages)
        scores[setting] = [*map(fmean, by_fold), *pooled]
    bests = map(max, zip(*scores.values(), strict=True))
    return any(own >= best - TIE for own, best in zip(scores[chosen], bests, strict=True))


def picks_the_best(seen, expected, call):
    if difference := unusable(seen, call):
        return difference
    if is_unclear(seen):
        return UNSEEN
    k, languages = call.kwargs.get("k", 3), call.args[2]
    grouped, chosen = trials(seen, k)
    if len(grouped) < 2:
        return Difference("It does not compare settings on held-out words.")
    if chosen not in grouped:
        return Difference("The classifier's setting is none of those that were scored.")
    codes = sorted(set(languages))

    def code(guess):
        return guess if isinstance(guess, str) else dict(enumerate(codes)).get(guess)

    folds = {
        setting: [
            [(languages[n], code(guess)) for n, guess in held_out(one).items()] for one in own
        ]
        for setting, own in grouped.items()
    }
    if is_best(chosen, folds, macro_f1s, codes):
        return None
    is_numbered = not all(
        isinstance(guess, str) for fit in seen["fits"] for _, guess in fit["guessed"]
    )
    is_in_rounds = any(len(own) > k and are_folds(own, k) for own in grouped.values())
    if is_numbered or is_in_rounds or len({len(own) for own in grouped.values()}) > 1:
        return Undecided(
            "The search is not a plain one, and another setting seems to score better."
        )
    detail = f"it chose {dict(chosen)}"
    if is_best(chosen, folds, accuracies, codes):
        return Difference("The setting chosen has the best accuracy, but not macro F1.", detail)
    return Difference("Another setting had a better macro F1 on its own folds.", detail)
