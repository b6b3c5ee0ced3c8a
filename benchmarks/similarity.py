"""How well and how fast `grader similar` finds planted copies, beside copydetect.

    python benchmarks/similarity.py [--peer PYTHON] [--refactory DIR] [--only ranking|time]

See docs/similarity.md.
"""

import argparse
import ast
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import psutil
from disguises import DESIGNED_FOR, HELD_OUT

from grader.files import read_tree, text_of, write_tree
from grader.rubric.course import Course
from grader.similarity.fingerprints import Fingerprinter, read_code
from grader.similarity.ranking import Ranking
from grader.similarity.works import given_files

ROOT = Path(__file__).parents[1]
# Runs in the peer's own environment: a class's folder on each line in, its scores on each line out.
COPYDETECT = """
import json, pathlib, sys
from copydetect import CopyDetector
for line in sys.stdin:
    folder = pathlib.Path(line.strip())
    detector = CopyDetector(
        test_dirs=[str(folder / "class")], boilerplate_dirs=[str(folder / "given")],
        extensions=["py"], silent=True)
    detector.run()
    names = [[pathlib.Path(f).stem for f in fs] for fs in (detector.test_files, detector.ref_files)]
    print(json.dumps([*names, detector.similarity_matrix.tolist()]), flush=True)
"""
# copydetect gives a share for each side of a pair. It is credited with the best way to join them.
JOININGS = {"max": max, "min": min, "sum": sum}


@dataclass
class Corpus:
    name: str
    given: str
    classes: list[tuple[list[str], list[int]]]
    """Independent solutions, and which of them get copied."""


def as_script(files):
    """Join a submission's code into one script, since copydetect reads no notebooks."""
    return "\n".join(program.text for program in read_code(files).programs.values())


def sample_solutions(assignment):
    course = Course(ROOT, assignment)
    provided = read_tree(course.data / "public")
    return [
        as_script({name: data for name, data in read_tree(folder).items() if name not in provided})
        for folder in sorted(course.samples.glob("right-*"))
    ]


def sample_corpus(assignment):
    solutions = sample_solutions(assignment)
    classes = [(solutions, [n]) for n in range(len(solutions))]
    return Corpus(assignment, as_script(given_files(Course(ROOT, assignment))), classes)


def refactory_solutions(folder, question, kind):
    """Return the solutions without repeats: the data has students' resubmissions, and no authors."""
    found = {}
    for path in sorted((folder / f"question_{question}" / "code" / kind).glob("*.py")):
        text = text_of(path.read_bytes())
        found.setdefault(ast.dump(ast.parse(text)), text)
    return list(found.values())


def refactory_corpus(folder, questions, kind, rng):
    pools = [refactory_solutions(folder, question, kind) for question in questions]
    classes = []
    for _ in range(8):
        answers = zip(*(rng.sample(pool, 40) for pool in pools), strict=True)
        classes.append((["\n".join(own) for own in answers], list(range(5))))
    return Corpus(f"Refactory {kind}, Q{','.join(map(str, questions))}", "", classes)


def our_scores(texts, given):
    fingerprinter = Fingerprinter(read_code({"given.py": given.encode()}).programs.values())
    marks = {name: fingerprinter.of(read_code({"a.py": t.encode()})) for name, t in texts.items()}
    return {(pair.first, pair.second): pair.score for pair in Ranking(marks).pairs({})}


def peer_scores(peer, texts, given):
    with tempfile.TemporaryDirectory() as folder:
        files = {f"class/{name}.py": text.encode() for name, text in texts.items()}
        write_tree(Path(folder), files | {"given/given.py": (given or "pass").encode()})
        print(folder, file=peer.stdin, flush=True)
        rows, columns, matrix = json.loads(peer.stdout.readline())
    return {
        way: {
            (a, b): join(matrix[rows.index(a)][columns.index(b)])
            for a, b in combinations(sorted(texts), 2)
        }
        for way, join in JOININGS.items()
    }


def found_copies(scores, sources):
    """Count the planted pairs that score above every innocent pair. A tie is a miss."""
    planted = [(str(n), f"{n}-copy") for n in sources]
    innocent = max((score for pair, score in scores.items() if pair not in planted), default=0)
    return sum(scores.get(pair, 0) > innocent for pair in planted)


def compare(corpus, disguises, peer, seed):
    for name, disguise in disguises.items():
        rng, found = random.Random(seed), Counter()
        for solutions, sources in corpus.classes:
            texts = {str(n): text for n, text in enumerate(solutions)}
            texts |= {f"{n}-copy": disguise(solutions[n], rng) for n in sources}
            scores = peer_scores(peer, texts, corpus.given) if peer else {}
            for tool, own in (scores | {"ours": our_scores(texts, corpus.given)}).items():
                found[tool] += found_copies(own, sources)
        planted = sum(len(sources) for _, sources in corpus.classes)
        theirs = max(found[way] for way in JOININGS) if peer else "not run"
        print(f"| {corpus.name} | {name} | {planted} | {found['ours']} | {theirs} |", flush=True)


def compare_rankings(options, peer):
    rng = random.Random(options.seed)
    names = ["snlp"] if options.tuning else ["cmt309", "cs224u"]
    corpora = [sample_corpus(name) for name in names]
    if options.refactory:
        kind = "wrong" if options.tuning else "correct"
        for questions in [(1, 3), (1,)] if options.tuning else [(2, 4, 5), (2,), (4,)]:
            corpora.append(refactory_corpus(options.refactory, questions, kind, rng))
    print("| Class | Disguise | Planted | grader | copydetect |\n|---|---|---|---|---|")
    for corpus in corpora:
        compare(corpus, DESIGNED_FOR | ({} if options.tuning else HELD_OUT), peer, options.seed)


def measure_rings(seed):
    rng, solutions = random.Random(seed), sample_solutions("cs224u")
    given = as_script(given_files(Course(ROOT, "cs224u")))
    print("\n| Ring | Class | Lowest within it | Highest other |\n|---|---|---|---|")
    for size in (3, 6, 11, 24):
        texts = {str(n): text for n, text in enumerate(solutions[1:])}
        texts |= {f"ring{n}": DESIGNED_FOR["+ junk"](solutions[0], rng) for n in range(size)}
        scores = our_scores(texts, given)
        # A pair is in order, and digits come before letters.
        within = [scores.pop(pair) for pair in list(scores) if pair[0].startswith("ring")]
        print(f"| {size} | {len(texts)} | {min(within):.2f} | {max(scores.values()):.2f} |")


def time_command(texts):
    """Return the CPU and wall-clock seconds of the whole command, on a folder of submissions."""
    rubric = (
        "from grader import *\nassignment = Assignment('Timing', Part('Q', 'Q',"
        " Function('work.py', 'f', fixed('Works', call(1), marks=1))))"
    )
    files = {f"submissions/a/s{n}/work.py": text.encode() for n, text in enumerate(texts)}
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files | {"rubrics/a.py": rubric.encode()})
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [sys.executable, "-m", "grader", "similar", "a", "--course", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall


def measure_times(options, peer):
    rng, solutions = random.Random(options.seed), sample_solutions("snlp")
    # All differ, yet each shares much with many: the costly case for comparing.
    distinct = [DESIGNED_FOR["+ junk"](rng.choice(solutions), rng) for _ in range(1000)]
    lines = sum(text.count("\n") for text in distinct) // len(distinct)
    print(f"\n| Class ({lines} lines each) | Size | CPU s | Wall s |\n|---|---|---|---|")
    for size in (100, 1000):
        half = distinct[: size // 2] + solutions[:1] * (size // 2)
        for name, texts in {"All different": distinct[:size], "Half identical": half}.items():
            print("| {} | {} | {:.1f} | {:.1f} |".format(name, size, *time_command(texts)))
        if peer:
            process = psutil.Process(peer.pid)
            cpu, start = sum(process.cpu_times()[:2]), time.perf_counter()
            peer_scores(peer, {str(n): text for n, text in enumerate(distinct[:size])}, "")
            cpu, wall = sum(process.cpu_times()[:2]) - cpu, time.perf_counter() - start
            print(f"| All different, copydetect | {size} | {cpu:.1f} | {wall:.1f} |")
            # Its time grows with the square of the class, so the large one is not tried.
            peer = None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", metavar="PYTHON", help="a Python that has copydetect")
    parser.add_argument("--refactory", type=Path, metavar="DIR", help="holds question_1 to _5")
    parser.add_argument("--only", choices=["ranking", "time"])
    parser.add_argument("--tuning", action="store_true", help="use the classes kept for tuning")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    peer = options.peer and subprocess.Popen(
        [options.peer, "-c", COPYDETECT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    if options.only != "time":
        compare_rankings(options, peer)
        measure_rings(options.seed)
    if options.only != "ranking":
        measure_times(options, peer)
    if peer:
        peer.communicate()


if __name__ == "__main__":
    main()
