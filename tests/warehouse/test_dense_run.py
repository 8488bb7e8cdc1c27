import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimecast.warehouse.crimes.dense_run import dense_run, holes


def run_of(counts):
    days = np.flatnonzero(counts)
    return dense_run(days, np.asarray(counts)[days], 1)


def city(rate, days, seed):
    """Overdispersed, with a season and a weekly cycle."""
    random, time = np.random.default_rng(seed), np.arange(days)
    level = rate * (1 + 0.25 * np.sin(time / 58 + seed)) * (1 + 0.2 * (time % 7 > 4))
    return random.poisson(level * random.gamma(25, 1 / 25, days))


@pytest.mark.parametrize("rate", [0.03, 0.1, 0.5, 2.7, 10, 300])
def test_an_ordinary_file_stays_whole_at_any_rate(rate):
    trimmed = 0
    for seed in range(40):
        counts = city(rate, 730, seed)
        start, stop = run_of(counts)
        trimmed += counts[start:stop].sum() < counts.sum()
        assert not holes(counts[start:stop], "day").any()
    assert trimmed <= 1


@given(st.sampled_from([0.5, 3, 40, 900]), st.integers(0, 999), st.integers(1, 12))
def test_scattered_rows_far_outside_are_stray(rate, seed, strays):
    counts = np.concatenate([np.zeros(5000, int), city(rate, 365, seed), np.zeros(5000, int)])
    dense = np.flatnonzero(counts)
    random = np.random.default_rng(seed)
    counts[random.integers(0, 4800, strays)] += 1
    counts[random.integers(5600, 10_000, strays)] += 1
    start, stop = run_of(counts)
    assert dense[0] <= start < dense[0] + 15
    assert dense[-1] - 15 < stop <= dense[-1] + 1


def test_a_heap_on_a_placeholder_date_is_stray():
    assert run_of([3000, *[0] * 20_000, *[20] * 365]) == (20_001, 20_366)


def test_an_earlier_era_at_a_fifth_of_the_rate_is_kept():
    assert run_of([20] * 365 + [100] * 365) == (0, 730)


def test_two_dense_stretches_a_year_apart_are_both_kept():
    assert run_of([50] * 60 + [0] * 365 + [50] * 365) == (0, 790)


def test_a_handful_of_rows_stays_whole_but_for_a_wild_one():
    days = np.array([-9000, 0, 1, 2, 90, 300])
    assert dense_run(days, np.ones(6, int), 1) == (0, 301)


def test_a_last_day_only_just_begun_is_left_out_and_a_quiet_one_is_not():
    assert run_of([200] * 50 + [30]) == (0, 50)
    assert run_of([200] * 50 + [110]) == (0, 51)


def test_a_blizzard_is_not_a_hole_but_a_near_empty_day_is():
    counts = city(260, 200, 0)
    counts[[50, 120]] = 60, 3
    assert np.flatnonzero(holes(counts, "day")).tolist() == [120]


def test_a_riot_does_not_make_the_days_after_it_look_empty():
    counts = city(3, 200, 0)
    counts[100] = 2000
    assert not holes(counts, "day").any()


def test_days_on_which_nothing_is_ever_recorded_are_zeros():
    assert not holes(np.tile([80, 80, 80, 80, 80, 0, 0], 30), "day").any()


def test_a_hole_that_never_ends_stays_a_hole():
    assert holes(np.array([500] * 12 + [4] * 40), "month").tolist() == [False] * 12 + [True] * 40


def test_a_small_file_keeps_its_thin_edges_but_not_a_row_that_stands_apart():
    assert run_of([2, 50, 40, 1]) == (0, 4)
    assert run_of([100, *[0] * 30, 5]) == (0, 32)
    assert run_of([100, *[0] * 300, 2]) == (0, 1)
    assert run_of([1, *[0] * 15, *[1] * 20]) == (16, 36)


def test_a_small_files_empty_month_is_missing():
    counts = np.array([1] * 31 + [0] * 29 + [1] * 31)
    assert holes(counts, "day").tolist() == (counts == 0).tolist()


def test_one_month_sets_no_usual_level():
    assert not holes(np.array([100, 5, 7]), "month").any()
