"""Finding pairs of language codes in printed output, among tables that name the languages too."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from grader import lines_of


@dataclass
class Listed:
    blocks: list = field(default_factory=list)
    """Each unbroken list of pairs."""
    is_clear: bool = True
    """False if some code may have been given the wrong partner, or was left without one."""
    has_matrix: bool = False

    @property
    def pairs(self):
        return [pair for block in self.blocks for pair in block]


def codes_in(line, codes):
    any_code = "|".join(codes)
    before = "|".join(f"(?<={code})" for code in codes)
    pattern = f"(?:(?<![a-z])|{before})(?:{any_code})(?=(?:{any_code})?(?![a-z]))"
    return list(re.finditer(pattern, line.lower()))


def without_rosters(lines, found, codes):
    """Drop each run that names every language once: a table's heading, or its rows."""
    flat = [(number, match) for number, matches in enumerate(found) for match in matches]
    kept, start = [[] for _ in lines], 0
    while start < len(flat):
        run = flat[start : start + len(codes)]
        names, places = [match[0] for _, match in run], {number for number, _ in run}
        is_whole_lines = sum(len(found[number]) for number in places) == len(codes)
        is_rows = len(places) == len(codes) and all(re.search(r"\d", lines[n]) for n in places)
        is_table = is_whole_lines and (len(places) == 1 or is_rows)
        if names == codes or (is_table and sorted(names) == codes):
            start += len(codes)
        else:
            kept[flat[start][0]].append(flat[start][1])
            start += 1
    return kept


def is_paired_off(line, matches):
    """In a line of many codes, one kind of gap must lie within the pairs, and others between."""
    gaps = [
        re.sub(r"[\d.]+", "0", line[left.end() : right.start()])
        for left, right in pairwise(matches)
    ]
    within, between = set(gaps[::2]), set(gaps[1::2])
    return len(matches) % 2 == 0 and len(within) == 1 and not within & between


def read_pairs(printed, codes):
    lines = lines_of(printed)
    found = [codes_in(line, codes) for line in lines]
    listed = Listed([[]], has_matrix=any(len({m[0] for m in own}) == len(codes) for own in found))
    waiting = above = None
    for line, matches in zip(lines, without_rosters(lines, found, codes), strict=True):
        names, block = [match[0] for match in matches], listed.blocks[-1]
        if not names:
            if block and re.search(r"[^\W\d_]|\d\.\d", line):
                listed.blocks.append([])
            listed.is_clear &= not re.match(r"\W*\.\.+\s+\.\.\.", line)  # pandas left rows out.
        elif len(names) == 1 and above and matches[0].start() == above[1].start():
            block.append((above[0][0], names[0]))  # pandas leaves a repeated first code blank.
        elif len(names) == 1 and waiting:
            block.append((waiting, names[0]))
            waiting = None
        elif len(names) == 1:
            waiting, above = names[0], None
        elif len(names) == 2 or (len(set(names)) == 2 and not is_paired_off(line, matches)):
            # One pair, perhaps named again with each direction's count.
            block.append((names[0], next((n for n in names if n != names[0]), names[0])))
            above = matches
        else:
            block += zip(names[::2], names[1::2], strict=False)
            listed.is_clear &= is_paired_off(line, matches)
    listed.is_clear &= not waiting
    listed.blocks = [[tuple(sorted(pair)) for pair in block] for block in listed.blocks if block]
    return listed
