"""The sampler against referees that share no code with it."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import gammaln, softmax

from crimecast.models import topics
from crimecast.models.topics import dynamics, dynamics_kernels, words
from crimecast.models.topics.chain import _joint_sweep
from crimecast.models.topics.data import build_corpus
from crimecast.models.topics.diagnostics import rhat_and_ess
from crimecast.models.topics.settings import Priors


def log_polya(tally, prior):
    """The chance of one ordered sample with these counts under a Dirichlet prior."""
    prior = np.broadcast_to(prior, tally.shape)
    parts = (gammaln(tally + prior) - gammaln(prior)).sum()
    return parts + gammaln(prior.sum()) - gammaln(prior.sum() + tally.sum())


def enumerated(corpus, activity, concentration, smoothing, extra_routes):
    """Every labelling of the tokens, with its posterior probability."""
    count, vocabulary = activity.shape[1], corpus.vocabulary_size
    token_words = np.repeat(corpus.run_words, corpus.run_lengths)
    articles = np.repeat(np.arange(len(corpus.article_rows)), np.diff(corpus.article_tokens))
    labellings = list(itertools.product(range(count + 2 * extra_routes), repeat=corpus.tokens))
    log_chances = []
    for labels in map(np.array, labellings):
        shared = [token_words[labels == label] for label in (*range(count), count + 1)]
        total = 0.0
        for article, period in enumerate(corpus.article_periods):
            shared.append(token_words[(labels == count) & (articles == article)])
            tally = np.bincount(labels[articles == article], minlength=count + 2)
            total += log_polya(tally[:count], activity[period])
            if extra_routes:
                routes = np.array([tally[:count].sum(), *tally[count:]])
                total += log_polya(routes, concentration[article])
        total += sum(log_polya(np.bincount(g, minlength=vocabulary), smoothing) for g in shared)
        log_chances.append(total)
    return labellings, softmax(log_chances)


@pytest.mark.parametrize(
    ("word_counts", "activity", "extra_routes"),
    [
        ([[2, 1, 0], [1, 0, 0]], [[0.4, 1.5], [2.0, 0.3]], True),
        # Ten topics reach the second block of eight in the search through the smoothing mass.
        ([[1, 0], [1, 0]], [np.linspace(0.1, 1, 10), np.linspace(2, 0.2, 10)], True),
        ([[2, 0, 1], [0, 1, 1]], [[0.4, 1.5, 0.2], [2.0, 0.3, 1.0]], False),
    ],
)
def test_labels_match_exact_enumeration(word_counts, activity, extra_routes):
    activity = np.array(activity)
    corpus = build_corpus(sparse.csr_array(word_counts), np.array([0, 1]))
    state = words.words_from_labels(corpus, np.zeros(corpus.tokens, int), activity.shape[1])
    state.route_concentration = np.array([0.7, 2.0])
    labellings, chances = enumerated(corpus, activity, state.route_concentration, 0.4, extra_routes)
    random, seen, sweeps = np.random.default_rng(0), Counter(), 20_000
    for sweep in range(sweeps):
        words.sweep(corpus, state, activity, Priors(0.4), extra_routes, random)
        if sweep % 2:
            seen[tuple(state.labels.tolist())] += 1
    observed = np.array([seen[labels] for labels in labellings])
    assert stats.chisquare(observed, chances * sweeps / 2).pvalue > 0.001


def test_word_lists_stay_true_to_the_labels():
    random = np.random.default_rng(0)
    matrix = sparse.csr_array(random.poisson(8 / np.arange(1, 41), (60, 40)))
    corpus = build_corpus(matrix, np.zeros(60, int))
    state = words.words_from_labels(corpus, np.zeros(corpus.tokens, int), 30)
    for _ in range(30):  # lists grow from one topic each, and are never tidied
        words.sweep(corpus, state, np.ones((1, 30)), Priors(0.3), True, random)
    tally = np.zeros((32, 40))
    np.add.at(tally, (state.labels, np.repeat(corpus.run_words, corpus.run_lengths)), 1)
    assert (tally[:30] > 0).sum(axis=0).max() > 12
    assert (words.tokens_by_topic_and_word(state).toarray() == np.delete(tally, 30, axis=0)).all()
    assert (state.label_totals == tally.sum(axis=1)).all()


def test_density_and_gradient_match_scipy():
    random = np.random.default_rng(0)
    counts, observed = random.poisson(5, (4, 3)).astype(float), random.random((4, 3)) < 0.8
    tables, exposure = random.poisson(2, (4, 2)).astype(float), random.random(4)
    smoothness, rates = np.array([0.7, 9.0]), np.array([0.2, 0.5, 1.0])
    target = dynamics_kernels.Target(counts, observed * 1.0, tables, exposure, smoothness, rates)

    def referee(point):
        activity, weights = np.exp(point[:8].reshape(4, 2)), np.exp(point[8:].reshape(2, 3))
        means = activity / activity.sum(axis=1, keepdims=True) @ weights
        return (
            stats.poisson.logpmf(counts, means)[observed].sum()
            + stats.gamma.logpdf(activity[1:], smoothness, scale=activity[:-1] / smoothness).sum()
            + stats.expon.logpdf(weights, scale=1 / rates).sum()
            + (tables * np.log(activity) - exposure[:, None] * activity).sum()
            + point[2:].sum()
        )

    def ours(point):
        gradients = np.empty((4, 2)), np.empty((2, 3))
        position = point[:8].reshape(4, 2), point[8:].reshape(2, 3)
        value = dynamics_kernels.log_density(*position, target, *gradients, np.empty((4, 2)), True)
        return value, np.concatenate([gradient.ravel() for gradient in gradients])

    here, there = random.normal(size=(2, 14))
    assert ours(here)[0] - ours(there)[0] == pytest.approx(referee(here) - referee(there))
    slopes = [(referee(here + step) - referee(here - step)) / 2e-5 for step in 1e-5 * np.eye(14)]
    assert ours(here)[1] == pytest.approx(slopes, rel=1e-5, abs=1e-6)


class Geweke:
    """A tiny model written out from its equations. Informative priors keep its moments tame."""

    priors = Priors(0.5, (4, 3), (4, 3), (24, 6), (20, 30), (12, 12))
    article_periods = np.array([0, 0, 1, 3])  # period 2 has no articles
    observed = np.array([[1, 1], [1, 0], [1, 1], [0, 1]], bool)
    scales = np.array([2.0, 4.0])
    topics, vocabulary, length = 2, 3, 3

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def gamma(self, prior, size=None):
        return self.random.gamma(prior[0], 1 / prior[1], size)

    def draw_parameters(self):
        shape, rate = (
            self.gamma(self.priors.smoothness_shape),
            self.gamma(self.priors.smoothness_rate),
        )
        smoothness = self.gamma((shape, rate), self.topics)
        activity = [self.gamma(self.priors.first_activity, self.topics)]
        for _ in range(3):
            activity.append(self.gamma((smoothness, smoothness / activity[-1])))
        rates = self.gamma(self.priors.region_rate, 2) / self.scales
        weights = self.random.exponential(1 / rates, (self.topics, 2))
        state = dynamics.Dynamics(np.log(activity), np.log(weights), smoothness, shape, rate, rates)
        concentration = self.gamma(self.priors.route_concentration, 4)
        labels = []
        for period, value in zip(self.article_periods, concentration, strict=True):
            routes = self.random.dirichlet([value] * 3)
            chances = [*routes[0] * self.random.dirichlet(activity[period]), *routes[1:]]
            labels.append(self.random.choice(self.topics + 2, self.length, p=chances))
        return state, concentration, np.array(labels)

    def draw_data(self, state, labels):
        """Counts and a corpus, with the labels in the corpus's token order."""
        sources = self.random.dirichlet([self.priors.word_smoothing] * self.vocabulary, 8)
        rows = np.where(labels == self.topics, 4 + np.arange(4)[:, None], labels)
        tokens = (self.random.random((*rows.shape, 1)) > sources[rows].cumsum(axis=2)).sum(axis=2)
        matrix = (tokens[..., None] == np.arange(self.vocabulary)).sum(axis=1)
        order = np.lexsort((tokens, np.take_along_axis(matrix, tokens, axis=1)))
        corpus = build_corpus(sparse.csr_array(matrix), self.article_periods)
        counts = self.random.poisson(state.shares @ state.weights) * self.observed * 1.0
        data = topics.TopicData(corpus, counts, self.observed, self.scales, "", self.priors)
        return data, np.take_along_axis(labels, order, axis=1).ravel()

    def summary(self, state, concentration, labels):
        changes = np.diff(state.log_activity, axis=0)
        shares = state.shares[self.article_periods, :1]
        return [
            state.log_activity[0].mean(),
            state.log_activity[-1].mean(),
            np.log((changes**2).mean()),
            np.log((changes**2 * state.smoothness).mean()),
            state.log_weights.mean(),
            np.log(state.shares @ state.weights).var(),
            np.log(state.smoothness).mean(),
            state.smoothness_shape,
            state.smoothness_rate,
            np.log(state.region_rates).mean(),
            (state.weights * state.region_rates).mean(),
            np.log(concentration).mean(),
            (labels == self.topics).mean(),
            (labels == self.topics + 1).mean(),
            (labels[:, 0] == labels[:, 1:].T).mean() + (labels[:, 1] == labels[:, 2]).mean() / 2,
            ((labels == 0) * (shares - 0.5)).mean(),
        ]

    def scores(self, rounds, misstated_priors=None):
        """z-scores between draws from the prior and a chain that alternates data and sweeps."""
        direct = np.array([self.summary(*self.draw_parameters()) for _ in range(rounds)])
        state, concentration, labels = self.draw_parameters()
        data, _ = self.draw_data(state, labels)
        # With no warm-up, every sweep is the one that real fits keep draws from.
        chain = topics.start_chain(data, topics.Settings(self.topics, iterations=1))
        chain.dynamics, alternating = state, []
        for _ in range(rounds):
            data, ordered = self.draw_data(chain.dynamics, labels)
            chain.words = words.words_from_labels(data.corpus, ordered, self.topics)
            chain.words.route_concentration = concentration
            _joint_sweep(replace(data, priors=misstated_priors or self.priors), chain, self.random)
            chain.sweeps += 1
            concentration, labels = (
                chain.words.route_concentration,
                chain.words.labels.reshape(4, -1),
            )
            alternating.append(self.summary(chain.dynamics, concentration, labels))
        batches = np.array(alternating).reshape(25, -1, direct.shape[1]).mean(axis=1)
        error = np.hypot(stats.sem(batches), stats.sem(direct))
        return (batches.mean(axis=0) - direct.mean(axis=0)) / error


def test_geweke_joint_distribution():
    assert np.abs(Geweke(0).scores(4000)).max() < 3.8


def test_geweke_notices_a_wrong_prior():
    wrong = replace(Geweke.priors, first_activity=(5, 3))
    assert np.abs(Geweke(0).scores(1000, wrong)).max() > 3.8


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_rhat_and_ess_match_arviz():
    import arviz

    random = np.random.default_rng(0)
    draws = random.standard_t(4, size=(5, 4, 601))
    for step in range(1, 601):
        draws[1, :, step] += 0.8 * draws[1, :, step - 1]
    draws[2, 0] += 1  # one chain elsewhere
    draws[3, 0] *= 3  # one chain wider
    draws[4] = draws[4].round()  # ties
    rhat, ess = rhat_and_ess(draws)
    assert rhat == pytest.approx([arviz.rhat(quantity) for quantity in draws], rel=1e-9)
    assert ess == pytest.approx([arviz.ess(quantity) for quantity in draws], rel=0.03)
    assert (rhat[[2, 3]] > 1.05).all()
