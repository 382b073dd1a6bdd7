"""Scores pairs of gold and predicted label sequences with seqeval, for the tests tagged "peers".

Usage: python bench/sequences.py < [[GOLD, PREDICTED], ...] > [[PRECISION, RECALL, F1], ...]
"""

import json
import sys

from seqeval.metrics import f1_score, precision_score, recall_score

if __name__ == "__main__":
    metrics = (precision_score, recall_score, f1_score)
    scores = [[float(metric(*pair, zero_division=0)) for metric in metrics] for pair in json.load(sys.stdin)]
    json.dump(scores, sys.stdout)
