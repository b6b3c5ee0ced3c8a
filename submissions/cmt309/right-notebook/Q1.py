# A made-up sample, written like an exported notebook: prints everywhere, demos at the top level.

# %%
import itertools
import os
import re

small = ['a', 'an', 'and', 'as', 'at', 'by', 'for', 'from', 'in', 'of', 'on', 'or', 'the', 'to', 'with']
example = ("The harbour bought a remotely operated vehicle (ROV) with GPS. Divers now send the ROV "
           "down first. ROVs never get cold, a pilot told the BBC.")


# %% Q1a
def read_file(filename):
    print("reading", filename)
    with open(filename, encoding='utf-8') as f:
        data = f.read().strip()
    print(len(data), "characters")
    return data


def find_acronyms(s):
    acronyms = []
    for word in re.split(r'\W+', s):
        if re.match('^[A-Z][A-Z]+s?$', word):
            word = word.replace('s', '')
            if word not in acronyms:
                acronyms.append(word)
    print("acronyms:", acronyms)
    return acronyms


if os.path.exists('acronym_example.txt'):
    print(len(read_file('acronym_example.txt').split()), "words in the example file")
print(find_acronyms(example))


# %% Q1b
def gives(word, chunk):
    if word[0] != chunk[0] or (word in small and len(chunk) > 1):
        return False
    return re.match('.*'.join(chunk), word) is not None


def check(words, acronym):
    # brute force: every way to cut the acronym into one chunk per word (a chunk can be empty)
    for cuts in itertools.combinations_with_replacement(range(1, len(acronym)), len(words) - 1):
        edges = [0] + list(cuts) + [len(acronym)]
        chunks = [acronym[edges[k]:edges[k + 1]] for k in range(len(words))]
        if all(gives(w, c) if c else w in small for w, c in zip(words, chunks)):
            return True
    return False


def find_long_forms(s, acronyms):
    sentences = s.replace('\n', ' ').split('.')
    d = {}
    while acronyms:
        acronym = acronyms.pop(0)
        print("looking for", acronym)
        sentence = next((x for x in sentences if acronym in x and re.search(r'\b' + acronym + r's?\b', x)), '')
        found = list(re.finditer(r"\w+(?:['’]\w+)*", sentence))
        options = []
        for i in range(len(found)):
            if found[i].group()[0].upper() != acronym[0]:
                continue
            words = []
            for m in found[i:]:
                word = m.group().lower()
                if re.fullmatch('[A-Z]{2,}s?', m.group()):
                    break
                if word not in small and word[0] not in acronym.lower():
                    break
                words.append(word)
                big = len([w for w in words if w not in small])
                if big > 0 and check(words, acronym.lower()):
                    phrase = ' '.join(sentence[found[i].start():m.end()].split())
                    print("  candidate:", ascii(phrase))
                    options.append((-big, len(re.findall(r'[^\w -]', phrase)) > 0, len(words), phrase))
        options.sort()
        d[acronym] = options[0][3].title() if options else None
    return d


print(find_long_forms(example, find_acronyms(example)))


# %% Q1c
def replace_acronyms(s, d):
    for key in list(d):
        if d[key] is None:
            print(key, "has no long form")
            del d[key]
    done = set()
    lines = []
    for sentence in s.split('.'):
        sentence = sentence.strip()
        here = [a for a in dict.fromkeys(re.findall(r'\b([A-Z]{2,})s?\b', sentence)) if a in d]
        for acronym in here:
            if acronym in done:
                print("replacing", acronym)
                full = d[acronym]
                capital = full[0].upper() + full[1:]
                sentence = re.sub(r'^(\W*)' + acronym + r'(?=s?\b)', lambda m: m.group(1) + capital, sentence)
                sentence = re.sub(r'\b' + acronym + r'(?=s?\b)', lambda m: full, sentence)
        done.update(here)
        lines.append(sentence)
    # one sentence per line is easier to check
    return '.\n'.join(lines)


result = replace_acronyms(example, {'ROV': 'remotely operated vehicle', 'GPS': None, 'BBC': None})
print(result)
assert 'Remotely operated vehicles never' in result
