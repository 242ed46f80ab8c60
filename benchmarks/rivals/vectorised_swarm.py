"""pyswarms, with a fitness that scores the whole swarm in one matrix product."""

import numpy as np
from sklearn.naive_bayes import GaussianNB


def search(X, y, folds):
    from pyswarms.discrete import BinaryPSO  # importing it writes a log into the current folder

    # Naive Bayes is a sum over columns, so one fit for each fold serves every subset.
    terms, priors = np.empty(X.shape), np.empty(len(X))
    for train, test in folds.split(X, y):
        fitted = GaussianNB().fit(X[train], y[train])
        healthy, sick = (
            (X[test] - mean) ** 2 / variance + np.log(variance)
            for mean, variance in zip(fitted.theta_, fitted.var_, strict=True)
        )
        terms[test], priors[test] = (healthy - sick) / 2, np.diff(np.log(fitted.class_prior_))
    is_sick = y == y.max()

    def errors(swarm):
        return ((swarm @ terms.T + priors > 0) != is_sick).mean(axis=1)

    swarm = BinaryPSO(30, X.shape[1], {"c1": 2, "c2": 2, "w": 0.9, "k": 5, "p": 2})
    return 1 - swarm.optimize(errors, iters=100, verbose=False)[0]
