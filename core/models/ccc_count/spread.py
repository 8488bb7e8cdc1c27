"""How far counts stray from their forecast share of the city, and how those errors go together.

The variance is `mean + clustering * mean + drift * mean**2`. Clustering is several crimes from one
incident, and is independent. Drift is a change in the rate, which may last and may be shared.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from crimecast.arrays import Floats

USUAL = np.array([0.03, 0.01])  # clustering and drift, when the data say nothing
USUAL_SD = np.array([0.5, 0.1])
LASTING_SD = 0.03  # the prior spread of the drift that shows between periods
LARGEST_SURPRISE = 30.0  # in variances


@dataclass(frozen=True)
class Spread:
    clustering: Floats  # (crime_type,)
    drift: Floats  # (crime_type,)
    lasting_share: float  # of the drift
    type_correlation: float  # of the drift, within a region
    district_correlation: float  # of the drift, between regions of a district


def fit_variance(counts: Floats, mean: Floats, rate_error: Floats) -> tuple[Floats, Floats]:
    """Each type's clustering and drift, by weighted moments, shrunk toward those of all types."""
    counts, mean, rate_error, in_city = (
        each.reshape(len(mean), -1) for each in (counts, mean, rate_error, _city_noise(mean))
    )
    known = mean * (1 + rate_error * mean)
    parts = np.stack([mean, mean**2], axis=1)
    # Subtracting the count, not its mean, removes most of the noise that a sparse series adds.
    squares = (counts - mean) ** 2 - (counts - mean) + in_city**2
    estimates = np.tile(USUAL, (len(mean), 1))
    for _ in range(3):
        variance = known + (estimates.astype(np.float32)[:, None] @ parts)[:, 0]
        weighted = parts / (2 * variance**2 + 0.2 * variance + 1e-9)[:, None]
        excess = np.minimum(squares, LARGEST_SURPRISE * (variance + 1)) - known
        gram = (weighted @ parts.transpose(0, 2, 1)).astype(float)
        moments = (weighted @ excess[:, :, None])[:, :, 0].astype(float)
        pooled = _non_negative(gram.sum(axis=0), moments.sum(axis=0), USUAL, USUAL_SD)
        by_type = zip(gram, moments, strict=True)
        estimates = np.array([_non_negative(*each, pooled, pooled + USUAL) for each in by_type])
    return estimates[:, 0], estimates[:, 1]


def fit_spread(
    counts: Floats,
    mean: Floats,
    rate_error: Floats,
    later_errors: Floats,
    districts: sparse.csr_array | None,
) -> Spread:
    """Arrays are (crime_type, region, origin). `later_errors` are of a later period."""
    clustering, drift = fit_variance(counts, mean, rate_error)
    clustering, drift = _with_repeats(counts, mean, rate_error, later_errors, clustering, drift)
    noise = (1 + clustering[:, None, None]).astype(np.float32)
    drift_sd = mean * np.sqrt(drift, dtype=np.float32)[:, None, None]
    variance = noise * mean + drift_sd**2 + rate_error * mean**2 + 1e-9
    limit = np.sqrt(LARGEST_SURPRISE * (variance + 1))
    weight = drift_sd / variance
    errors, later = (
        weight * np.clip(each, -limit, limit) for each in (counts - mean, later_errors)
    )
    size = weight * drift_sd

    def correlation(products: float, expected: float, usual: float) -> float:
        return float(np.clip((products + 10 * usual) / (expected + 10), 0, 1))

    def between(summed: Floats, summed_size: Floats) -> tuple[float, float]:
        """Products over the distinct pairs within each sum."""
        return (
            (_dot(summed, summed) - _dot(errors, errors)) / 2,
            (_dot(summed_size, summed_size) - _dot(size, size)) / 2,
        )

    rate_part = weight * mean
    repeated = _dot(errors, later) - _dot(rate_part * rate_error, rate_part)
    within_district = 0.0
    if districts is not None:
        sums = (np.stack([districts @ of_type for of_type in each]) for each in (errors, size))
        products, expected = between(*sums)
        in_city = weight * _city_noise(mean)
        summed = np.stack([districts @ of_type for of_type in in_city])
        products += (_dot(summed, summed) - _dot(in_city, in_city)) / 2
        within_district = correlation(products, expected, 0.0)
    return Spread(
        clustering,
        drift,
        correlation(repeated, _dot(size, size), 0.3),
        correlation(*between(errors.sum(axis=0), size.sum(axis=0)), 0.1),
        within_district,
    )


def _with_repeats(
    counts: Floats,
    mean: Floats,
    rate_error: Floats,
    later_errors: Floats,
    clustering: Floats,
    drift: Floats,
) -> tuple[Floats, Floats]:
    """Move variance from clustering to drift until that covers the error which lasts.

    One period of sparse counts cannot tell the two apart, but a week's total feels the difference.
    """
    by_type = np.array([1 + clustering, drift], np.float32)[:, :, None, None]
    variance = mean * (by_type[0] + (by_type[1] + rate_error) * mean) + 1e-9
    limit = np.sqrt(LARGEST_SURPRISE * (variance + 1))
    products = np.clip(counts - mean, -limit, limit) * np.clip(later_errors, -limit, limit)
    weight = (mean / variance) ** 2
    repeated, of_one, of_mean, of_square = (
        (weight * each).sum(axis=(1, 2), dtype=float)
        for each in (products - rate_error * mean**2, 1, mean, mean**2)
    )
    moved = np.maximum(repeated / (of_square + LASTING_SD**-2) - drift, 0)
    return np.maximum(clustering - moved * of_mean / (of_one + 1e-9), 0), drift + moved


def _city_noise(mean: Floats) -> Floats:
    """Each count's part in the Poisson noise of the city's total, as a standard deviation.

    A share's error is measured against the observed total, so this much noise is missing from it.
    Unless it is put back, drift looks smaller than it is, and neighbours' errors look opposed.
    """
    return mean / np.sqrt(mean.sum(axis=1, keepdims=True) + 1e-9)


def _dot(left: Floats, right: Floats) -> float:
    return float(np.vdot(left, right))


def _non_negative(gram: Floats, moments: Floats, centre: Floats, spread: Floats) -> Floats:
    """Two least-squares coefficients under a normal prior, neither below zero."""
    gram, moments = gram + np.diag(spread**-2), moments + centre / spread**2
    free = np.linalg.solve(gram, moments)
    if (free >= 0).all():
        return free
    return np.maximum(moments / np.diag(gram), 0) * (free >= 0)
