"""A made-up sample submission, written by a model from the brief alone.

Folds and metrics in plain loops. Reports in sentences, with percentages, the harmonic F1, and
no counts.
"""

import gzip
import math
import random

import numpy
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB


def read_data(filename, shuffle=True):
    words = []
    languages = []
    with gzip.open(filename, "rb") as f:
        for raw in f:
            fields = raw.decode("utf8").split()
            if len(fields) == 2:
                place = random.randint(0, len(words)) if shuffle else len(words)
                words.insert(place, fields[0])
                languages.insert(place, fields[1])
    return words, languages


def get_bigrams(word, bow="<", eow=">"):
    result = []
    previous = bow
    for letter in word:
        result.append(previous + letter)
        previous = letter
    result.append(previous + eow)
    return result


class BigramEncoder:
    def __init__(self):
        self.known = {}

    def fit(self, words, overwrite=False):
        if overwrite:
            self.known = {}
        for word in words:
            for bigram in get_bigrams(word):
                self.known.setdefault(bigram, len(self.known))

    def transform(self, words):
        table = numpy.zeros((len(words), len(self.known)), dtype=numpy.uint8)
        for i in range(len(words)):
            for bigram in get_bigrams(words[i]):
                if bigram in self.known:
                    table[i][self.known[bigram]] = 1
        return table

    def inv_transform(self, bigram_id, one_hot=False):
        if one_hot:
            bigram_id = list(bigram_id).index(1)
        for bigram, number in self.known.items():
            if number == bigram_id:
                return bigram
        return None


def macro(gold, guessed):
    """Return the means of the languages' precisions, recalls and F1 scores."""
    gold, guessed = list(gold), list(guessed)
    codes = sorted(set(gold + guessed))
    p = r = f = 0
    for code in codes:
        hits = 0
        for a, b in zip(gold, guessed):
            if a == code and b == code:
                hits += 1
        if hits > 0:
            p += hits / guessed.count(code)
            r += hits / gold.count(code)
            f += 2 * hits / (guessed.count(code) + gold.count(code))
    return p / len(codes), r / len(codes), f / len(codes)


def train(model_type, value, x, y):
    if model_type == "nb":
        model = BernoulliNB(alpha=value)
    else:
        model = LogisticRegression(C=value, max_iter=300)
    model.fit(x, y)
    return model


def cross_validate(model_type, words, languages, encoder=None, k=3, verbose=False):
    if encoder is None:
        encoder = BigramEncoder()
        encoder.fit(words)
    x = encoder.transform(words)
    y = numpy.array(languages)

    # Deal the rows out like cards, one language after another.
    deck = list(range(len(y)))
    random.shuffle(deck)
    deck.sort(key=lambda i: y[i])

    values = [0.02, 0.1, 0.5] if model_type == "nb" else [0.5, 2, 8]
    totals = [0] * len(values)
    for fold in range(k):
        held_out = deck[fold::k]
        rest = sorted(set(deck) - set(held_out))
        for i, value in enumerate(values):
            model = train(model_type, value, x[rest], y[rest])
            totals[i] += macro(y[held_out], model.predict(x[held_out]))[2]
        if verbose:
            print("finished fold", fold + 1)
    return train(model_type, values[totals.index(max(totals))], x, y), encoder


def evaluate(models, encoder, words, languages):
    for i in range(len(models)):
        guessed = models[i].predict(encoder.transform(words))
        p, r, _ = macro(languages, guessed)
        f = 2 * p * r / (p + r) if p + r > 0 else 0
        print(f"Classifier no. {i + 1} was tested on {len(words)} words.")
        print(
            f"It reaches {p:.1%} precision and {r:.1%} recall, which makes an F-score of {f:.1%}."
        )
        mixed = {}
        for a, b in zip(languages, guessed):
            if a != b:
                name = min(a, b) + " with " + max(a, b)
                mixed[name] = mixed.get(name, 0) + 1
        worst = sorted(mixed, key=mixed.get, reverse=True)[:10]
        if worst:
            print("Most often it mixes up " + ", ".join(worst) + ".")
        else:
            print("It never mixes anything up.")
        print()
    codes = sorted(set(languages))
    right = 0
    for language in languages:
        if random.choice(codes) == language:
            right += 1
    print(f"Guessing by chance gets {right / len(languages):.1%} of the words right.")


def print_predictors(model, encoder, language, model_type, n=10):
    classes = list(model.classes_)
    mine = classes.index(language)
    scores = []
    if model_type == "nb":
        # The other languages count in proportion to their numbers of words.
        others = [c for c in range(len(classes)) if c != mine]
        size = sum(model.class_count_[c] for c in others)
        for column in model.feature_log_prob_.T:
            elsewhere = sum(math.exp(column[c]) * model.class_count_[c] for c in others) / size
            scores.append(column[mine] - math.log(elsewhere))
    elif len(classes) == 2:
        for weight in model.coef_[0]:
            scores.append(weight if mine == 1 else -weight)
    else:
        scores = list(model.coef_[mine])
    best = sorted(range(len(scores)), key=lambda j: -scores[j])[:n]
    found = sorted(encoder.inv_transform(j) for j in best)
    print("A word is likely to be " + language + " if it has: " + ", ".join(found) + ".")


if __name__ == "__main__":
    train_words, train_codes = read_data("a3-train.tsv.gz")
    test_words, test_codes = read_data("a3-test.tsv.gz")
    my_model, my_encoder = cross_validate("nb", train_words, train_codes, k=5, verbose=True)
    evaluate([my_model], my_encoder, test_words, test_codes)
    print_predictors(my_model, my_encoder, "afr", "nb")
