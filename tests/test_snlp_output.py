"""The reader of free-form output: right reports pass, wrong ones fail, and doubts go to a person."""

import json
import sys
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from grader import Undecided, call
from grader.compare.base import apply
from grader.compare.printed import scores_in
from grader.rubric.course import load_rubric

CODES = ["bel", "ces", "hye", "kat", "nob", "slk", "ukr"]
EVERY_PAIR = list(combinations(CODES, 2))
TOPS = [EVERY_PAIR[:20:2], EVERY_PAIR[20:10:-1]]
SCORES = [(0.5531, 0.4712, 0.4944), (0.7466, 0.6618, 0.6851)]
BASELINE = "Random baseline: 0.143"
LABELS = {"P": "p|precision", "R": "r|recall"}


def labelled(p, r, f):
    return f"precision: {p:.4f}\nrecall: {r:.4f}\nF1: {f:.4f}"


def dashed(pairs):
    return "\n".join(f"{a} - {b}: {30 - rank}" for rank, (a, b) in enumerate(pairs))


def report(scores=labelled, pairs=dashed, baseline=BASELINE, tops=TOPS):
    models = (
        f"A model\n{scores(*own)}\n{pairs(top)}" for own, top in zip(SCORES, tops, strict=True)
    )
    return "\n".join([*models, baseline])


@pytest.fixture(scope="module")
def verdict():
    load_rubric(ROOT, "snlp")
    reports = sys.modules["rubric_snlp.reports"]
    reference = report(baseline="Random baseline\n" + labelled(0.14, 0.15, 0.13))

    def judge(name, printed, expected=reference, on=None):
        found = apply(getattr(reports, name), printed, expected, on or call([], CODES))
        return "person" if isinstance(found, Undecided) else "fail" if found else "pass"

    return judge


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("P=0.55 R=47.1%", [("P", 0.55), ("R", 0.471)]),
        ("47% recall, 55 percent precision", [("R", 0.47), ("P", 0.55)]),
        ("R/P: 0,47 / 0,55", [("R", 0.47), ("P", 0.55)]),
        ("recall precision\nnb .47 .55\nlr 0.6", [("R", 0.47), ("P", 0.55), ("", 0.6)]),
        ("Recall:\n4.7e-01\n0.2", [("R", 0.47), ("", 0.2)]),
        ("\x1b[1;32mmacroRecall\x1b[0m 47.12.", [("R", 0.4712)]),
        ("version 1.9.1 has 12 rows: 10,0,3", []),
    ],
)
def test_scores_are_read_with_their_labels(text, read):
    assert [(one.label, round(one.value, 6)) for one in scores_in(text, LABELS)] == read


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(0.05, 0.95), st.sampled_from(["", ".2f", ".5f", ".0%", ".2%", ".3e"]))
def test_a_score_shows_its_number_and_no_distant_one(number, spec):
    (score,) = scores_in(f"score: {number:{spec}}", {})
    assert score.shows(number, 1e-12)
    assert not score.shows(number + 0.016) and not score.shows(number - 0.016)


@pytest.mark.parametrize(
    ("scores", "precision_and_recall", "f1"),
    [
        (labelled, "pass", "pass"),
        (lambda p, r, f: f"{p:.2f} {r:.2f} {f:.2f}", "pass", "pass"),
        (lambda p, r, f: f"F {f:.0%} R {r:.0%} P {p:.0%}", "pass", "pass"),
        (lambda p, r, f: labelled(p, r, 2 * p * r / (p + r)), "pass", "pass"),
        (lambda p, r, f: labelled(p, r, (p + r) / 2), "pass", "fail"),
        (lambda p, r, f: labelled(r, p, f), "fail", "pass"),
        (lambda p, r, f: labelled(p + 0.02, r, f), "fail", "pass"),
        (lambda p, r, f: f"{p:.1f} {r:.1f} {f:.1f}", "fail", "pass"),  # As 0.50 and 0.70
        (lambda p, r, f: f"{r:.3f} {p:.3f} {f:.3f}", "person", "pass"),
        (lambda p, r, f: f"accuracy {p:.3f} recall {r:.3f} F1 {f:.3f}", "person", "pass"),
        (lambda p, r, f: f"P {p * 100:.0f} R {r * 100:.0f} F {f * 100:.0f}", "person", "person"),
    ],
)
def test_scores(verdict, scores, precision_and_recall, f1):
    assert verdict("precision_and_recall", report(scores)) == precision_and_recall
    assert verdict("f1", report(scores)) == f1


def as_series(pairs):
    return pd.Series(range(30, 20, -1), pd.MultiIndex.from_tuples(pairs)).to_string()


@pytest.mark.parametrize(
    ("pairs", "state"),
    [
        (dashed, "pass"),
        (repr, "pass"),
        (as_series, "pass"),
        (lambda pairs: json.dumps(pairs, indent=1), "pass"),
        (lambda pairs: ", ".join(f"{b}_{a}".upper() for a, b in pairs), "pass"),
        (lambda pairs: "\n".join(f"{a}/{b} ({a}>{b} 3, {b}>{a} 4)" for a, b in pairs), "pass"),
        (lambda pairs: f"{pd.DataFrame(3, CODES, CODES)}\n{dashed(pairs)}", "pass"),
        (lambda pairs: f"{dashed(EVERY_PAIR)}\nThe top ten:\n{dashed(pairs)}", "pass"),
        (lambda pairs: dashed(pairs[:9]), "fail"),
        (lambda pairs: dashed([*pairs[:9], ("ces", "ces")]), "fail"),
        (lambda pairs: dashed(pairs + [p for p in EVERY_PAIR if p not in pairs]), "fail"),
        (lambda pairs: dashed(TOPS[0]), "fail"),
        (lambda pairs: "", "fail"),
        (lambda pairs: "\n".join(map(" ".join, zip(*pairs, strict=True))), "person"),
        (lambda pairs: "Most confused: Czech and Slovak", "person"),
    ],
)
def test_pairs(verdict, pairs, state):
    assert verdict("confused_pairs", report(pairs=pairs)) == state


def test_side_by_side_lists_may_share_a_pair_in_one_row(verdict):
    tops = [EVERY_PAIR[:10], [*EVERY_PAIR[:1], *EVERY_PAIR[11:20]]]
    rows = ["| " + " | ".join(map(" & ".join, row)) for row in zip(*tops, strict=True)]
    assert verdict("confused_pairs", "\n".join(rows), report(tops=tops)) == "pass"


def test_the_baseline_may_list_pairs_too(verdict):
    printed = report(baseline=f"{BASELINE}\n{dashed(EVERY_PAIR[3:13])}")
    assert verdict("confused_pairs", printed) == "pass"


@pytest.mark.parametrize(
    ("baseline", "state"),
    [
        (BASELINE, "pass"),
        ("0.14285714285714285", "pass"),
        ("Guessing gets 15% right", "pass"),
        ("", "fail"),
        ("Random baseline", "fail"),
        ("Random baseline: 1.000", "fail"),
        ("Random baseline\n" + labelled(*SCORES[1]), "fail"),
        ("Random baseline: 33 of 236", "person"),
        ("Error rate by chance: 0.857", "person"),
    ],
)
def test_baseline(verdict, baseline, state):
    assert verdict("baseline", report(baseline=baseline)) == state


@pytest.mark.parametrize("name", ["precision_and_recall", "f1", "confused_pairs", "baseline"])
@pytest.mark.parametrize("printed", ["TODO", "0", "[]", "0.5", "Random baseline: 0.14"])
def test_a_constant_fails(verdict, name, printed):
    assert verdict(name, printed) == "fail"


@pytest.mark.parametrize(
    ("printed", "state"),
    [
        ("Top 3 for ces: ['x>', 'qx', '<q']", "pass"),
        ("|<q|0.5|\n|qx|0.4|\n|x>|0.3|", "pass"),
        ("<q qx", "fail"),
        ("<q qx x> xq", "fail"),
        ("<q qx qq", "fail"),
        ("4 7 1", "fail"),
        ("('<', 'q') ('q', 'x') ('x', '>')", "person"),
    ],
)
def test_predictors(verdict, printed, state):
    on = call("nb", "ces", CODES, {}, {"bigrams": ["<q", "<x", "q>", "qq", "qx", "x>", "xq"]})
    assert verdict("same_predictors", printed, "<q\nqx\nx>", on) == state
