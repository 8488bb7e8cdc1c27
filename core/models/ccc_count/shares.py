"""How the city's crimes of each type divide among its regions."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.history import (
    History,
    covered_total,
    decayed_sums,
    ratio,
    without_spikes,
)
from crimecast.models.ccc_count.local_features import Effect, LocalFeatures, fixed_features
from crimecast.models.ccc_count.long_run import fit_long_run
from crimecast.models.ccc_count.patterns import fit_patterns
from crimecast.models.ccc_count.pools import Pools, find_pools, membership
from crimecast.models.ccc_count.predictors import LONG_RUN, NO_DECAY, Sums, predictors, sums_at
from crimecast.models.ccc_count.spread import Spread
from crimecast.models.ccc_count.training import Anchor, Replay, training_origins
from crimecast.models.ccc_count.weights import LARGEST_EFFECT

SEEN = 1e-9  # a decayed sum above this holds at least one count
BREAK_DOUBT = 0.2  # the relative variance of a share that has just shifted far
UNSEEN_CRIMES = 0.35  # expected in a region that has had none, over as long again


@dataclass(frozen=True)
class ShareOutlook:
    long_run: Floats  # (horizon, region, crime_type)
    log_effects: dict[str, Floats]  # likewise, by the group that explanations name
    rate_error: Floats  # (region, crime_type)
    clustering: Floats  # (horizon, crime_type)
    drift: Floats  # (horizon, crime_type)
    lasting_share: Floats  # (horizon,)
    next_period: Spread


class Shares:
    def __init__(self, history: History, origins: Ints, horizons: Ints) -> None:
        """Fit for these horizons, and bring the state up to each of the ascending origins."""
        self.history, self.origins = history, origins
        fitted = history.fitted
        active = np.flatnonzero(history.active_regions(fitted))
        self.pools = find_pools(history, active)
        self.fixed = fixed_features(history, active)
        pools = self.pools.among(active)

        counts = without_spikes(history.counts, history.observed, history.scales.jump_after)
        by_type = zip(counts, history.observed, strict=True)
        city = np.array([ratio(*covered_total(*each, fitted)) for each in by_type], np.float32)
        exposure = history.observed * city[:, None]
        # A slice is a view, and these are the largest arrays of a fit.
        past = np.s_[:, active if len(active) < counts.shape[1] else slice(None), :fitted]
        self.patterns = fit_patterns(history, counts[past], exposure[past], active, pools)
        for pattern in self.patterns:
            exposure *= pattern.factors(slice(counts.shape[2]))
        self.sums = sums_at(history, counts, exposure, origins)
        self.crimes = decayed_sums(counts.sum(axis=0), (NO_DECAY,), origins)[0]

        replay = self._replay(counts[past], exposure[past], active, pools)
        self.anchors: list[Anchor] = []
        for anchor in history.scales.anchors:
            self.anchors.append(replay.fit(anchor, self.anchors[-1] if self.anchors else None))
            if anchor >= horizons[-1]:
                break
        self.effects: dict[int, list[Effect]] = {}
        if features := LocalFeatures(history, active, pools):
            for horizon, *fit in zip(horizons.tolist(), *self._between(horizons)[:3], strict=True):
                self.effects[horizon] = features.effects(replay.trial(horizon, *fit), horizon)

    def outlook(self, origin: int, horizons: Ints) -> ShareOutlook:
        slot = int(np.searchsorted(self.origins, origin))
        sums = self.sums.at(slot)
        share = self.long_run.shares(sums.counts[0], sums.exposure[0], self.pools, self.fixed)
        found = predictors(sums, share, self.long_run.strength, self.pools)
        weights, clustering, drift, lasting_share = self._between(horizons)
        shape = (len(horizons), *share.shape[:2])
        effects: dict[str, Floats] = defaultdict(lambda: np.zeros(shape))
        for group in dict.fromkeys(found.groups):
            own = weights * [each == group for each in found.groups]
            effects[group] += (own.transpose(1, 0, 2) @ found.design[..., 0]).transpose(1, 0, 2)
        for pattern in self.patterns:
            effects[pattern.group] += np.log(pattern.factors(origin + horizons)).transpose(2, 0, 1)
        for row, horizon in enumerate(horizons.tolist()):
            for effect in self.effects.get(horizon, []):
                effects[effect.candidate.group][row] += effect.at(origin)
                drift[row] = np.maximum(drift[row] - effect.variance, drift[row] / 4)

        crimes = self.crimes[:, slot].round()
        log_effects = {
            group: np.clip(effect, -LARGEST_EFFECT, LARGEST_EFFECT) * (crimes > 0)
            for group, effect in effects.items()
        }
        long_run = share[:, :, 0] * np.exp(log_effects.pop(LONG_RUN))
        moved = long_run * np.exp(sum(log_effects.values()))
        in_city = (sums.exposure[0, :, :, 0] > SEEN) & (crimes > 0)
        # Good and Turing: regions with one crime so far tell how much will fall in those with none.
        once, twice = np.count_nonzero(crimes == 1), np.count_nonzero(crimes == 2)
        total = crimes.sum(dtype=float) + 1
        long_run *= ratio(np.array(1 - once / total), (moved * in_city).sum(axis=2, keepdims=True))
        long_run[:, :, crimes == 0] = UNSEEN_CRIMES * min((2 * twice + 1) / (once + 1), 1) / total
        return ShareOutlook(
            long_run.transpose(0, 2, 1),
            {group: effect.transpose(0, 2, 1) for group, effect in log_effects.items()},
            (self._rate_error(sums) + BREAK_DOUBT * np.minimum(found.breaks**2, 1))[:, :, 0].T,
            clustering,
            drift,
            lasting_share,
            self.anchors[0].spread,
        )

    def _replay(self, counts: Floats, exposure: Floats, active: Ints, pools: Pools) -> Replay:
        history, fixed = self.history, self.fixed[:, active]
        latest = sums_at(history, counts, exposure, np.array([history.fitted - 1]))
        self.long_run = fit_long_run(latest.counts[0], latest.exposure[0], pools, fixed)
        origins = training_origins(history, len(active))
        sums = sums_at(history, counts, exposure, origins)
        share = self.long_run.shares(sums.counts[0], sums.exposure[0], pools, fixed)
        districts = history.regions.districts
        return Replay(
            history,
            origins,
            counts,
            exposure,
            share * (sums.counts[0].sum(axis=0) > SEEN) * (sums.exposure[0] > SEEN),
            self._rate_error(sums),
            predictors(sums, share, self.long_run.strength, pools),
            None if districts is None else membership(np.array(districts)[active])[1],
        )

    def _rate_error(self, sums: Sums) -> Floats:
        """The long-run share's relative variance. Decayed counts vary less than plain ones."""
        return 1 / (self.long_run.strength + 1.5 * sums.counts[0])

    def _between(self, horizons: Ints) -> list[Floats]:
        """Weights, clustering, drift and its lasting share, interpolated in the log horizon."""
        anchors = np.log(self.history.scales.anchors[: len(self.anchors)])
        blend = np.array(
            [np.interp(np.log(horizons), anchors, one) for one in np.eye(len(anchors))]
        )
        fits = [
            (
                each.weights.by_type,
                each.spread.clustering,
                each.spread.drift,
                each.spread.lasting_share,
            )
            for each in self.anchors
        ]
        return [np.tensordot(blend.T, np.array(part), 1) for part in zip(*fits, strict=True)]
