# A made-up sample: regular expressions and as few lines as possible.
import re
A, S = r"\b([A-Z]{2,})(s?)\b", r"(?:a|an|and|as|at|by|for|from|in|of|on|or|the|to|with)\b"
read_file = lambda filename: open(filename, encoding="utf-8").read()
find_acronyms = lambda s: list({a for a, _ in re.findall(A, s)})
def _home(T): return {a: i for i, t in [*enumerate(T)][::-1] for a, _ in re.findall(A, t)}
def _n(p): return len(re.findall(rf"(?i)\b(?!{S})\w+", p))
def _lf(a, t):
    r = re.compile(a[0] + "".join(rf"(?:\w*?|\w*\W+(?:\w_\W+)*){c}" for c in a[1:]) + r"\w*", re.I)
    W = [*re.finditer(r"\w+(?:['’]\w+)*", t)]
    P = [t[u.start():v.end()] for i, u in enumerate(W) if u[0][0].upper() == a[0] for v in W[i:i + 4 * len(a)]]
    P = [" ".join(p.split()) for p in P if r.fullmatch(re.sub(rf"(?i)\b{S}", lambda m: m[0][0] + "_", p)) and _n(p) and not re.search(A, p)]
    return max(P, key=lambda p: (_n(p), not re.search(r"[^\w -]", p), -len(p)), default=None)
def find_long_forms(s, acronyms):
    h = _home(T := s.split("."))
    return {a: _lf(a, T[h[a]]) if a in h else None for a in acronyms}
def replace_acronyms(s, d):
    h = _home(T := s.split("."))
    f = lambda m, i: m[0] if not (v := d.get(m[1])) or h[m[1]] == i else (v if re.search(r"\w", T[i][:m.start()]) else v[0].upper() + v[1:]) + m[2]
    return " ".join(".".join(re.sub(A, lambda m: f(m, i), t) for i, t in enumerate(T)).split())
