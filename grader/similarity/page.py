"""`similar.html`."""

from itertools import islice
from pathlib import Path
from statistics import median

from jinja2 import FileSystemLoader

from grader.reports.pages import TEMPLATES, environment
from grader.similarity.comparison import Comparison
from grader.similarity.mistakes import RareMistake

_PAIRS_SHOWN = 50
_LEAST_SCORE_SHOWN = 0.1


def page(title: str, comparison: Comparison, mistakes: list[RareMistake]) -> str:
    closest: dict[str, float] = {}
    for pair in comparison.pairs:
        closest.setdefault(pair.first, pair.score)
        closest.setdefault(pair.second, pair.score)
    scores = [*closest.values(), *[0.0] * (comparison.compared - len(closest))]
    loader = FileSystemLoader([Path(__file__).with_name("templates"), TEMPLATES])
    template = environment().overlay(loader=loader).get_template("similar.html")
    return template.render(
        title=title,
        comparison=comparison,
        usual=median(scores) if scores else 0,
        entries=list(islice(comparison.evidence(mistakes, _LEAST_SCORE_SHOWN), _PAIRS_SHOWN)),
        least=_LEAST_SCORE_SHOWN,
    )
