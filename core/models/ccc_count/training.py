"""Learns the predictors' weights and the errors' spread, by replaying past forecasts."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.history import History
from crimecast.models.ccc_count.local_features import Trial
from crimecast.models.ccc_count.predictors import Predictors
from crimecast.models.ccc_count.spread import Spread, fit_spread, fit_variance
from crimecast.models.ccc_count.weights import Weights, fit_weights, log_effect

MOST_ROWS = 300_000
FEWEST_ORIGINS = 10
GROSS_SDS = 4.0  # a replayed error beyond this counts for less the larger it is
CARRIED = 0.8  # how much of one anchor's weights centres the next one's prior


@dataclass(frozen=True)
class Anchor:
    weights: Weights
    spread: Spread


def training_origins(history: History, regions: int) -> Ints:
    """Evenly spaced, and as many as fit the budget of rows."""
    available = history.fitted - 1
    wanted = max(MOST_ROWS // (regions * len(history.counts)), FEWEST_ORIGINS)
    step = max(-(-available // wanted), 1)
    step += step % 7 == 0  # or they would all fall on one weekday
    return np.arange(available - 1, available // 20 - 1, -step)[::-1]


@dataclass(frozen=True)
class Replay:
    """Arrays are (crime_type, active region, ...), by period or by training origin."""

    history: History
    origins: Ints
    counts: Floats  # by period
    exposure: Floats  # by period
    share: Floats  # by origin; 0 until the region has had a crime
    rate_error: Floats  # by origin
    predictors: Predictors
    districts: sparse.csr_array | None

    def fit(self, horizon: int, previous: Anchor | None) -> Anchor:
        """Each anchor starts from the one before it, which ties the weights across horizons."""
        centre = self.predictors.usual_weights
        if previous:
            centre = CARRIED * previous.weights.shared + (1 - CARRIED) * centre
        counts, offset = self._targets(horizon)
        if previous:
            variances = previous.spread.clustering, previous.spread.drift
        else:
            variances = fit_variance(counts, offset, self.rate_error)
        worth, types = self._worth(offset, *variances, horizon), len(counts)
        expected = offset * self._factor(np.tile(self.predictors.usual_weights, (types, 1)))
        # No predictor foretells a venue's opening, and straining to would spoil every weight.
        surprises = 4 * (np.sqrt(counts) - np.sqrt(expected)) ** 2 * worth
        worth /= np.maximum(surprises / GROSS_SDS**2, 1) ** 2
        weights = fit_weights(
            self._design(),
            counts.reshape(types, -1),
            offset.reshape(types, -1),
            worth.reshape(types, -1),
            centre=centre,
            share=self.history.settings.shared and self.history.settings.cross_type,
        )
        if previous and np.count_nonzero(offset.any(axis=(0, 1))) < 3:
            return Anchor(weights, previous.spread)
        factor = self._factor(weights.by_type)
        later_counts, later_offset = self._targets(horizon + 1 + horizon // 2)
        later_errors = later_counts - later_offset * factor
        spread = fit_spread(counts, offset * factor, self.rate_error, later_errors, self.districts)
        return Anchor(weights, spread)

    def trial(self, horizon: int, by_type: Floats, clustering: Floats, drift: Floats) -> Trial:
        counts, offset = self._targets(horizon)
        mean = offset * self._factor(by_type)
        rows = (counts, mean, self._worth(mean, clustering, drift, 1))
        reached = int(np.searchsorted(self.origins + horizon, self.history.fitted))
        return Trial(self.origins[:reached], *(each[:, :, :reached] for each in rows))

    def _targets(self, horizon: int) -> tuple[Floats, Floats]:
        """Counts and long-run expectations; both 0 where the target is unknown."""
        targets = self.origins + horizon
        offset = np.take(self.exposure, targets, axis=2, mode="clip") * self.share
        offset[:, :, targets >= self.history.fitted] = 0
        return np.take(self.counts, targets, axis=2, mode="clip") * (offset > 0), offset

    def _design(self) -> Floats:
        design = self.predictors.design
        return design.reshape(*design.shape[:2], -1)

    def _factor(self, by_type: Floats) -> Floats:
        return np.exp(log_effect(by_type, self._design())).reshape(self.share.shape)

    @staticmethod
    def _worth(mean: Floats, clustering: Floats, drift: Floats, horizon: int) -> Floats:
        """Successive origins' errors repeat the same drift, the more so the further ahead."""
        parts = np.array([1 + clustering, drift * np.sqrt(horizon)], np.float32)[:, :, None, None]
        return 1 / (parts[0] + parts[1] * mean)
