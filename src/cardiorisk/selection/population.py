"""Searches that evolve a population of subsets: particle swarm and genetic."""

from typing import Any

import numpy as np

from cardiorisk.estimators.parameters import COUNT, FLAG, NOT_NEGATIVE, whole_from
from cardiorisk.selection.base import SubsetSearch
from cardiorisk.selection.scorer import SubsetScorer

STARTING_FEATURES = 10  # among many candidates, a search that starts with half never sheds them
MOST_SWAPS = 400  # beyond this, trying every swap would cost more than the search
FEWEST_MUTABLE = 3  # features that share the mutations, so that a lone one is not always flipped
RING_NEIGHBOURS = 2  # on each side; few, so that one good subset does not capture the swarm


def _starting_share(features: int) -> float:
    return min(0.5, STARTING_FEATURES / features)


def _first_population(size: int, features: int, rng: np.random.Generator) -> np.ndarray:
    subsets = rng.random((size, features)) < _starting_share(features)
    subsets[np.arange(size), rng.integers(features, size=size)] |= ~subsets.any(axis=1)
    return subsets


def _climb(scorer: SubsetScorer) -> None:
    """Add, drop or swap single features of the best subset while that helps."""
    flips = np.eye(scorer.features, dtype=bool)
    while True:
        before, best = scorer.best_fitness, scorer.best
        scorer.fitness(best ^ flips)
        if best.sum() * (~best).sum() <= MOST_SWAPS and not best.all():
            swaps = flips[best][:, None] | flips[~best]
            scorer.fitness(best ^ swaps.reshape(-1, scorer.features))
        if scorer.best_fitness == before:
            return scorer.mark_step()


class PSOSelector(SubsetSearch):
    """Binary particle swarm (Kennedy and Eberhart 1997), on a ring so that it keeps exploring.

    Parameters
    ----------
    n_particles : int, default=30
        The size of the swarm.
    n_iterations : int, default=100
        How often every particle moves.
    inertia : float, default=0.9
        The share of its velocity that a particle keeps.
    attraction : float, default=2.0
        The acceleration toward a particle's own best subset and its neighbours'.
    refine : bool, default=True
        Whether a last step tries single changes to the best subset.
    estimator, cv, scoring, size_penalty, feature_groups, random_state
        As in `SubsetSearch`.

    Attributes
    ----------
    support_, best_score_, history_, n_evaluations_, finalists_
        As in `SubsetSearch`.
    """

    parameter_rules = {
        **SubsetSearch.parameter_rules,
        "n_particles": COUNT,
        "n_iterations": whole_from(0),
        "inertia": NOT_NEGATIVE,
        "attraction": NOT_NEGATIVE,
        "refine": FLAG,
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_particles: int = 30,
        n_iterations: int = 100,
        inertia: float = 0.9,
        attraction: float = 2.0,
        refine: bool = True,
        cv: Any = 5,
        scoring: Any = "accuracy",
        size_penalty: float | None = None,
        feature_groups: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_particles = n_particles
        self.n_iterations = n_iterations
        self.inertia = inertia
        self.attraction = attraction
        self.refine = refine
        self.cv = cv
        self.scoring = scoring
        self.size_penalty = size_penalty
        self.feature_groups = feature_groups
        self.random_state = random_state

    def planned(self, features: int) -> int:
        return self.n_particles * self.n_iterations

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> None:
        count, features = self.n_particles, scorer.features
        position = _first_population(count, features, rng)
        own_best, own_fitness = position.copy(), scorer.fitness(position)
        # At rest, a feature is on with the starting share; at full speed, one bit or so flips.
        share = _starting_share(features)
        rest, velocity_limit = np.log(share / (1 - share)), np.log(features + 2)
        velocity = np.zeros((count, features))
        particles = np.arange(count)
        ring = (particles[:, None] + np.arange(-RING_NEIGHBOURS, RING_NEIGHBOURS + 1)) % count
        for _ in range(self.n_iterations):
            leaders = own_best[ring[particles, own_fitness[ring].argmax(axis=1)]]
            cognitive, social, chance = rng.random((3, count, features))
            here = position.astype(float)
            velocity *= self.inertia
            velocity += self.attraction * (
                cognitive * (own_best - here) + social * (leaders - here)
            )
            odds = np.exp(np.minimum(np.maximum(velocity + rest, -velocity_limit), velocity_limit))
            position = chance * (1 + odds) < odds
            fitness = scorer.fitness(position)
            better = fitness > own_fitness
            own_best[better], own_fitness[better] = position[better], fitness[better]
            scorer.mark_step()
        if self.refine:
            _climb(scorer)


class GeneticSelector(SubsetSearch):
    """A genetic search: tournaments, uniform crossover, mutation, and survival of the fittest.

    Parameters
    ----------
    population_size : int, default=50
        The subsets that survive each generation.
    n_generations : int, default=60
        How often they breed.
    mutations : float, default=2.0
        The mean number of features flipped in a child.
    refine : bool, default=True
        Whether a last step tries single changes to the best subset.
    estimator, cv, scoring, size_penalty, feature_groups, random_state
        As in `SubsetSearch`.

    Attributes
    ----------
    support_, best_score_, history_, n_evaluations_, finalists_
        As in `SubsetSearch`.
    """

    parameter_rules = {
        **SubsetSearch.parameter_rules,
        "population_size": COUNT,
        "n_generations": whole_from(0),
        "mutations": NOT_NEGATIVE,
        "refine": FLAG,
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        population_size: int = 50,
        n_generations: int = 60,
        mutations: float = 2.0,
        refine: bool = True,
        cv: Any = 5,
        scoring: Any = "accuracy",
        size_penalty: float | None = None,
        feature_groups: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.population_size = population_size
        self.n_generations = n_generations
        self.mutations = mutations
        self.refine = refine
        self.cv = cv
        self.scoring = scoring
        self.size_penalty = size_penalty
        self.feature_groups = feature_groups
        self.random_state = random_state

    def planned(self, features: int) -> int:
        return self.population_size * self.n_generations

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> None:
        count, features = self.population_size, scorer.features
        population = _first_population(count, features, rng)
        fitness = scorer.fitness(population)
        fingerprint = rng.random(features)
        for _ in range(self.n_generations):
            first, second = rng.integers(len(population), size=(2, 2, count))
            mothers, fathers = population[np.where(fitness[first] > fitness[second], first, second)]
            inherit, mutate = rng.random((2, count, features))
            children = np.where(inherit < 0.5, mothers, fathers)
            # Gains and losses are equally likely, so mutation alone does not bloat a subset.
            size = children.sum(axis=1, keepdims=True)
            rate = (
                self.mutations
                / 2
                / np.maximum(np.where(children, size, features - size), FEWEST_MUTABLE)
            )
            children ^= mutate < rate
            population = np.concatenate([population, children])
            fitness = np.concatenate([fitness, scorer.fitness(children)])
            distinct = np.unique((population * fingerprint).sum(axis=1), return_index=True)[1]
            survivors = distinct[np.argsort(-fitness[distinct], kind="stable")[:count]]
            population, fitness = population[survivors], fitness[survivors]
            scorer.mark_step()
        if self.refine:
            _climb(scorer)
