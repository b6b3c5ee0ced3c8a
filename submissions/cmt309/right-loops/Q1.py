# A made-up sample: no imports, everything scanned by hand.

CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
LITTLE = "a an and as at by for from in of on or the to with".split()


def read_file(filename):
    f = open(filename, "r", encoding="utf8")
    text = ""
    for line in f:
        text += line
    f.close()
    return text.strip()


def chop(text):
    # gives [gap, word, gap, word, ..., gap]
    pieces = []
    start = 0
    in_word = False
    for i in range(len(text)):
        letter = text[i].isalnum()
        if in_word and text[i] in "'’" and text[i + 1:i + 2].isalnum():
            letter = True
        if letter != in_word:
            pieces.append(text[start:i])
            start = i
            in_word = letter
    pieces.append(text[start:])
    if in_word:
        pieces.append("")
    return pieces


def stem(word):
    # the acronym in this word, or "" if it isn't one
    if word[-1] == "s":
        word = word[:-1]
    if len(word) < 2:
        return ""
    for c in word:
        if c not in CAPITALS:
            return ""
    return word


def find_acronyms(s):
    pieces = chop(s)
    seen = {}
    for i in range(1, len(pieces), 2):
        if stem(pieces[i]) != "":
            seen[stem(pieces[i])] = True
    answer = list(seen)
    answer.reverse()
    return answer


def walk(pieces, i, todo, inside, stops):
    # word i has to supply the front of todo; note every word where todo runs out
    if i >= len(pieces) or stem(pieces[i]) != "":
        return
    word = pieces[i].lower()
    if inside and word in LITTLE:
        walk(pieces, i + 2, todo, True, stops)
    if word[0] != todo[0]:
        return
    at = 0
    while at != -1:
        todo = todo[1:]
        if todo == "":
            stops.append(i)
            return
        walk(pieces, i + 2, todo, True, stops)
        if word in LITTLE:
            return
        at = word.find(todo[0], at + 1)


def search(pieces, acronym):
    best = None
    best_score = None
    for i in range(1, len(pieces), 2):
        stops = []
        walk(pieces, i, acronym.lower(), False, stops)
        for j in stops:
            big = 0
            clean = 1
            for k in range(i, j + 1):
                if k % 2 == 0:
                    if pieces[k].replace("-", "").strip() != "":
                        clean = 0
                elif pieces[k].lower() not in LITTLE:
                    big += 1
            score = [big, clean, i - j]
            if big > 0 and (best is None or score > best_score):
                best = " ".join("".join(pieces[i:j + 1]).replace("-", " ").split())
                best_score = score
    return best


def find_long_forms(s, acronyms):
    result = {}
    for a in acronyms:
        result[a] = None
    waiting = set(acronyms)
    for sentence in s.split("."):
        pieces = chop(sentence)
        for i in range(1, len(pieces), 2):
            a = stem(pieces[i])
            if a in waiting:
                waiting.remove(a)
                result[a] = search(pieces, a)
    return result


def replace_acronyms(s, d):
    pieces = chop(s)
    home = {}
    number = 0
    for i in range(1, len(pieces), 2):
        new_sentence = "." in pieces[i - 1]
        if new_sentence:
            number += 1
        a = stem(pieces[i])
        if a not in d or d[a] is None:
            continue
        if a not in home:
            home[a] = number
        if home[a] != number:
            words = d[a]
            if new_sentence:
                words = words[0].upper() + words[1:]
            pieces[i] = words + pieces[i][len(a):]
    return "".join(pieces)
