from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.algorithm_one import AlgorithmOne, Tuning
from benchmarks.ccc_problems import Problem, cvxpy_optimum, objective, pair_weights, simulate
from crimecast.models import ccc
from crimecast.models.ccc import Settings, solver, spatial
from crimecast.models.ccc.graph import spatial_graph

SMALL = simulate(6, 4, 4, 3, seed=1)
LOOSE = Settings(spatial=0.2)


def assert_optimal(problem, settings, ties=None):
    fit = ccc.fit(*problem, settings)
    optimum, _ = cvxpy_optimum(problem, settings, ties)
    allowance = 1e-6 * np.nansum(problem.counts**2)
    assert fit.converged
    assert fit.objective == pytest.approx(optimum, abs=1e-3 * optimum + allowance + 1e-8)
    assert fit.objective - fit.gap <= optimum * (1 + 1e-6) + 1e-8
    if ties is None:
        direct = objective(problem, settings, fit.shared, fit.specific)
        assert fit.objective == pytest.approx(direct, rel=1e-5, abs=1e-8)
    return fit


@pytest.mark.parametrize("strength", [0, 0.001, 0.03, 0.3, 1, 30, 1000])
def test_matches_cvxpy_from_weak_to_strong_penalties(strength):
    settings = Settings(cross_type=2 * strength, temporal=1.25 * strength, spatial=strength)
    fit = assert_optimal(SMALL, settings)
    assert np.abs(fit.weights).max() > 0.1
    assert fit.fused == (strength >= 30)


@pytest.mark.parametrize("component", ccc.ABLATIONS)
def test_each_ablation_matches_cvxpy_and_changes_the_fit(component):
    fit = assert_optimal(SMALL, LOOSE.without(component))
    assert fit.objective != pytest.approx(ccc.fit(*SMALL, LOOSE).objective, rel=0.02)
    assert fit.shared.any() == (component != "shared")


@given(
    shape=st.tuples(*[st.integers(1, 4)] * 4),
    penalties=st.tuples(*[st.sampled_from([0, 0.01, 0.3, 2, 100])] * 3),
    ridge=st.sampled_from([0, 0.05]),
    decay=st.sampled_from([0, 0.5, 2]),
    missing=st.sampled_from([0, 0.3]),
    seed=st.integers(0, 1000),
)
def test_matches_cvxpy_on_any_shape_with_any_gaps(shape, penalties, ridge, decay, missing, seed):
    problem = simulate(*shape, seed)
    problem.counts[np.random.default_rng(seed).random(problem.counts.shape) < missing] = np.nan
    cross_type, temporal, space = penalties
    assert_optimal(problem, Settings(cross_type, temporal, decay, space, ridge))


@pytest.mark.parametrize(
    "features",
    [
        SMALL.features * [1, 1e3, 1e-3, 30],
        SMALL.features + 100,
        SMALL.features[..., [0, 1, 1, 2]] * [1, 1, 1, 0],
        np.broadcast_to(SMALL.features[:1], SMALL.features.shape),
    ],
    ids=["badly scaled", "nearly collinear", "repeated and zero", "city-wide"],
)
def test_matches_cvxpy_on_awkward_features(features):
    assert_optimal(replace(SMALL, features=features), LOOSE)


def test_a_distant_optimum_is_not_mistaken_for_convergence():
    problem = simulate(4, 4, 2, 2, seed=459)
    noise = np.random.default_rng(0).normal(size=problem.features.shape)
    problem = replace(problem, features=problem.features[:1] + 1e-4 * noise)
    settings = Settings(cross_type=34, temporal=0, spatial=0.06, max_iterations=500)
    fit = ccc.fit(*problem, settings)
    assert not fit.converged or fit.objective <= 1.001 * cvxpy_optimum(problem, settings)[0]


@pytest.mark.parametrize("strength", [0.3, 300])
def test_the_neighbour_graph_is_named_and_solved_exactly(strength):
    problem = simulate(40, 2, 2, 2)
    settings = Settings(spatial=strength, neighbours=3)
    graph = spatial_graph(problem.distances_km, settings)
    linked = np.zeros((40, 40), dtype=bool)
    linked[graph.first, graph.second] = linked[graph.second, graph.first] = True
    assert linked.sum(axis=1).min() >= 3
    assert problem.distances_km[linked].max() <= 4
    fit = assert_optimal(problem, settings, linked * pair_weights(problem.distances_km, settings))
    assert (fit.graph, fit.fused) == ("3 nearest neighbours", strength == 300)


def test_islands_are_joined_by_their_shortest_crossing():
    places = np.array([0, 1, 2, 50, 51, 52.0])
    graph = spatial_graph(np.abs(places[:, None] - places), Settings(neighbours=2))
    assert [(i, j) for i, j in zip(graph.first, graph.second, strict=True) if i < 3 <= j] == [
        (2, 3)
    ]


def test_a_large_graphs_spectrum_bounds_its_laplacian():
    graph = spatial_graph(simulate(520, 1, 1, 1).distances_km, Settings(neighbours=4))
    incidence = np.eye(520)[graph.first] - np.eye(520)[graph.second]
    spectrum = graph.spectrum
    relief = spectrum.modes * (spectrum.ceiling - spectrum.values) @ spectrum.modes.T
    bound = spectrum.ceiling * np.eye(520) - relief
    assert np.linalg.eigvalsh(bound - incidence.T @ incidence).min() > -1e-6


def test_the_nuclear_norm_form_equals_the_papers_omega_form():
    import cvxpy as cp

    fit = ccc.fit(*SMALL, replace(LOOSE, cross_type=0.05))
    specific, omega = fit.specific[2, 1], fit.type_covariance[2, 1]
    nuclear_form = np.linalg.norm(specific, "nuc") ** 2 / 3
    free = cp.Variable((3, 3), PSD=True)
    best = cp.Problem(cp.Minimize(cp.matrix_frac(specific.T, free)), [cp.trace(free) == 3])
    assert best.solve(solver=cp.CLARABEL) == pytest.approx(nuclear_form, rel=1e-4)
    assert np.trace(specific @ np.linalg.pinv(omega) @ specific.T) == pytest.approx(nuclear_form)
    assert np.trace(fit.type_covariance, axis1=2, axis2=3) == pytest.approx(3)


def test_algorithm_one_approaches_the_same_optimum():
    optimum = ccc.fit(*SMALL, replace(LOOSE, tolerance=1e-6)).objective
    yardstick = AlgorithmOne(SMALL, LOOSE, Tuning(rho=3))
    yardstick.run(seconds=20, target=1.003 * optimum)
    assert optimum * (1 - 1e-5) <= yardstick.best <= 1.003 * optimum


def test_recovers_planted_weights_with_a_border_and_a_change_in_time():
    random = np.random.default_rng(0)
    places = np.r_[np.arange(15), 200 + np.arange(15)]
    features = random.normal(size=(30, 8, 3))
    truth = np.broadcast_to(random.normal(size=(3, 2)), (30, 8, 3, 2)).copy()
    truth[15:, :, 0] += 2
    truth[:, 4:, 1] -= 1
    truth[:, :, 2] = 0
    counts = np.einsum("ntm,ntmk->ntk", features, truth) + random.normal(0, 0.05, (30, 8, 2))
    settings = Settings(cross_type=0.005, temporal=0.05, distance_decay=1, spatial=0.1)
    fit = ccc.fit(features, counts, np.abs(places[:, None] - places), settings)
    assert np.abs(fit.weights - truth).mean() < 0.05
    assert np.abs(fit.weights[:, :, 2]).mean() < 0.03


def test_hitting_the_cap_is_reported():
    fit = ccc.fit(*SMALL, replace(LOOSE, max_iterations=3))
    assert (fit.converged, fit.iterations) == (False, 3)
    assert fit.gap > 1e-3 * fit.objective
    assert fit.objective == pytest.approx(objective(SMALL, LOOSE, fit.shared, fit.specific))


@pytest.mark.parametrize("settings", [LOOSE, Settings(spatial=50), replace(LOOSE, neighbours=2)])
def test_a_warm_start_finds_the_same_optimum_and_spares_the_earlier_fit(settings):
    features, counts, distances = simulate(6, 7, 4, 3)
    chain = solver.Solver(spatial_graph(distances, settings), settings)
    first = chain.fit(features[:, :5], counts[:, :5], last_period=4)
    kept = first.weights
    warm = chain.fit(features[:, 2:], counts[:, 2:], last_period=6)
    cold = ccc.fit(features[:, 2:], counts[:, 2:], distances, settings)
    assert warm.converged
    assert warm.objective == pytest.approx(cold.objective, rel=1e-3)
    assert np.array_equal(first.weights, kept)


def test_no_distances_means_no_spatial_term():
    fit = ccc.fit(SMALL.features, SMALL.counts, None, Settings())
    assert fit.graph == "none"
    assert fit.objective == ccc.fit(*SMALL, Settings(spatial=0)).objective


def test_zero_distances_become_half_the_shortest():
    touching, floored = SMALL.distances_km.copy(), SMALL.distances_km.copy()
    touching[0, 1] = touching[1, 0] = 0
    floored[0, 1] = floored[1, 0] = 1
    fits = [ccc.fit(SMALL.features, SMALL.counts, each, LOOSE) for each in (touching, floored)]
    assert fits[0].objective == fits[1].objective
    assert ccc.fit(SMALL.features, SMALL.counts, np.zeros((6, 6))).converged


@pytest.mark.parametrize("count", [0, np.nan])
def test_no_crimes_give_zero_weights_and_the_identity(count):
    fit = ccc.fit(SMALL.features, np.full((6, 4, 3), count), SMALL.distances_km)
    assert (fit.converged, fit.objective, fit.weights.any()) == (True, 0, False)
    assert (fit.type_covariance == np.eye(3)).all()


def test_integers_lists_and_strided_arrays_give_the_same_fit():
    whole = Problem(*(np.round(3 * each) for each in SMALL))
    fit = ccc.fit(
        np.asfortranarray(whole.features.astype(np.int16)),
        np.repeat(whole.counts.astype(np.uint8), 2, axis=1)[:, ::2],
        whole.distances_km.tolist(),
    )
    assert np.array_equal(fit.specific, ccc.fit(*whole).specific)
    assert (fit.shared.shape, fit.specific.shape) == ((6, 4, 4), (6, 4, 4, 3))
    assert not fit.shared.flags.writeable


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": SMALL.features[0]}, "features has shape"),
        ({"features": SMALL.features * np.nan}, r"features\[0, 0, 0\] is nan"),
        ({"features": "words"}, "array of numbers"),
        ({"counts": SMALL.counts[:, :2]}, "same regions and periods"),
        ({"counts": SMALL.counts + np.inf}, "finite"),
        ({"counts": SMALL.counts[..., :0]}, "none empty"),
        ({"distances_km": np.ones((5, 5))}, "each of the 6 regions"),
        ({"distances_km": -SMALL.distances_km}, "negative"),
    ],
)
def test_bad_arrays_are_named(change, message):
    with pytest.raises(ccc.InputError, match=message):
        ccc.fit(*replace(SMALL, **change))


@pytest.mark.parametrize(
    "change",
    [{"temporal": -1}, {"ridge": np.nan}, {"spatial": "1"}, {"neighbours": 0}, {"memory": 8}],
)
def test_bad_settings_are_named(change):
    with pytest.raises(ccc.InputError, match=next(iter(change))):
        Settings(**change)


def test_oversized_fits_are_refused_with_a_way_out(monkeypatch):
    monkeypatch.setattr(spatial, "MOST_EDGE_BYTES", 100)
    with pytest.raises(ccc.InputError, match="neighbours"):
        ccc.fit(*SMALL, LOOSE)
    monkeypatch.setattr(solver, "MOST_WEIGHTS", 100)
    with pytest.raises(ccc.InputError, match="pooled"):
        ccc.fit(*SMALL, LOOSE)
