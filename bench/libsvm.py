"""Writes a random classification problem with LIBSVM's decision values, for the SVM's tests.

Usage: python bench/libsvm.py ROWS > discriminators/svm/testdata/libsvm.json
scikit-learn's SVC is LIBSVM. The first three quarters of the rows are trained on.
"""

import json
import sys

import numpy as np
from sklearn.svm import SVC

WIDTH = 400  # more than the SVM keeps as bits


def main(rows: int) -> None:
    random = np.random.default_rng(0)
    x = (random.random((rows, WIDTH)) < 0.01 + 1 / np.arange(2, WIDTH + 2)).astype(float)
    x[:, 5:8] *= random.integers(-8, 8, (rows, 3)) / 4
    x[-5:, 0] = 0.5  # a value that training never saw
    kind = (x[:, :30] @ random.normal(size=(30, 3)) + 0.5 * random.normal(size=(rows, 3))).argmax(1)
    train = 3 * rows // 4
    cases = []
    for degree, c, gamma in [(1, 1, 1), (2, 0.01, 1), (3, 10, 0.2)]:
        decisions = []
        for k in range(3):
            machine = SVC(C=c, kernel="poly", degree=degree, gamma=gamma, coef0=1, tol=1e-7)
            machine.fit(x[:train], kind[:train] == k)
            decisions.append(machine.decision_function(x[train:]).round(6).tolist())
        cases.append({"degree": degree, "c": c, "gamma": gamma, "decisions": decisions})
    columns = [np.flatnonzero(row) for row in x]
    problem = {
        "columns": [c.tolist() for c in columns],
        "values": [row[c].tolist() for row, c in zip(x, columns, strict=True)],
        "width": WIDTH,
        "types": kind[:train].tolist(),
        "cases": cases,
    }
    json.dump(problem, sys.stdout, separators=(",", ":"))


if __name__ == "__main__":
    main(int(sys.argv[1]))
