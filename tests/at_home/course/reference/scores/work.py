import numpy as np
import pandas as pd


def accuracy(correct, total):
    return correct / total if total else 0.0


def summarise(values):
    return {"mean": np.mean(values), "spread": np.std(values)}


def fill_scores(table):
    return table.fillna({"score": 0})


def grade_of(score):
    cutoffs = pd.read_csv("cutoffs.csv")
    return cutoffs.grade[cutoffs.least <= score].iloc[0]


mean_score = pd.read_csv("data.csv").score.mean()
total_weight = np.loadtxt("data/weights.txt").sum()
