"""Collapsed Gibbs sampling of each token's route and topic.

A token's label is its topic, or K for the article's own words, or K + 1 for the common words.
Each word has a list of the topics that use it, packed as `count << 10 | topic` and padded to a
multiple of four. A token remembers its slot in that list, so taking it out needs no search.
Indices are unsigned because numba would otherwise test each one for wrap-around.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from crimecast.arrays import Floats, Ints, kernel

uint64: Any = types.uint64
int64: Any = types.int64
TOPIC_BITS = np.uint64(10)
TOPIC_MASK = np.uint64(1023)
ONE_TOKEN = np.uint32(1024)
LIST_START, LIST_LENGTH, COMMON_COUNT = 0, 1, 2  # columns of the word table
FAST = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}


def _define_prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading an element, so that it is in the cache a few tokens from now."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.void(array, types.uint64), generate


_prefetch: Any = intrinsic(_define_prefetch)


@kernel(inline="always", **FAST)
def _uniform(state: Any) -> tuple[Any, float]:
    """One step of SplitMix64: the next state, and a number in [0, 1)."""
    state += uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state, int64((bits ^ (bits >> uint64(31))) >> uint64(11)) * 2.0**-53


@kernel(inline="always", **FAST)
def _mass(entries: Ints, position: int, pull: Floats) -> float:
    entry = uint64(entries[uint64(position)])
    return int64(entry >> TOPIC_BITS) * pull[entry & TOPIC_MASK]


@kernel(**FAST)
def index_words(
    labels: Ints,
    word_tokens: Ints,
    tokens_by_word: Ints,
    topics: int,
    word_table: Ints,
    entries: Ints,
    slots: Ints,
) -> None:
    """Rebuild each word's list from the labels, busiest topic first and without holes."""
    tally = np.zeros(topics + 2, np.int64)
    slot_of = np.zeros(topics + 2, np.uint16)
    entries[:] = 0
    for word in range(len(word_table)):
        start, length = int64(word_table[word, LIST_START]), 0
        for position in range(word_tokens[word], word_tokens[word + 1]):
            label = labels[tokens_by_word[position]]
            if tally[label] == 0 and label < topics:
                entries[start + length] = label
                length += 1
            tally[label] += 1
        for filled in range(length):
            topic = int64(entries[start + filled])
            entry, place = tally[topic] * ONE_TOKEN + topic, start + filled
            tally[topic] = 0
            while place > start and entries[place - 1] < entry:
                entries[place] = entries[place - 1]
                place -= 1
            entries[place] = entry
        for slot in range(length):
            slot_of[entries[start + slot] & TOPIC_MASK] = slot
        for position in range(word_tokens[word], word_tokens[word + 1]):
            token = tokens_by_word[position]
            slots[token] = slot_of[labels[token]]
        word_table[word, LIST_LENGTH] = (length + 3) // 4 * 4
        word_table[word, COMMON_COUNT] = tally[topics + 1]
        tally[topics] = tally[topics + 1] = 0


@kernel(**FAST)
def sweep_words(
    article_periods: Ints,
    article_runs: Ints,
    article_tokens: Ints,
    run_words: Ints,
    run_lengths: Ints,
    labels: Ints,
    slots: Ints,
    word_table: Ints,
    entries: Ints,
    label_totals: Floats,
    activity: Floats,
    route_concentration: Floats,
    smoothing: float,
    extra_routes: float,
    random_state: Any,
    route_tokens: Floats,
    tables: Floats,
) -> None:
    """Redraw every label once, then fill in each article's route counts and each period's tables.

    `pull[k]` is (n_dk + α_k) / (n_k + Vγ). A topic's mass is (n_wk + γ) · pull[k], so their sum
    is a short sum over the word's list plus γ · Σ pull, and both are kept up to date in O(1).
    This is one long function because calls that pass arrays would cost more than the work.
    """
    topics = activity.shape[1]
    own, common = uint64(topics), uint64(topics + 1)
    all_smoothing = smoothing * len(word_table)
    last_run = len(run_words) - 1
    in_article = np.zeros(topics + 2)
    prior = np.zeros(topics + 2)
    pull = np.zeros(topics + 10)  # zero past the topics, so it can be read in blocks of eight

    for article in range(len(article_periods)):
        period = article_periods[article]
        first_token, end_token = article_tokens[article], article_tokens[article + 1]
        for position in range(first_token, end_token):
            in_article[labels[uint64(position)]] += 1
        prior_total = pull_total = 0.0
        for topic in range(topics):
            prior[topic] = activity[period, topic]
            pull[topic] = (in_article[topic] + prior[topic]) / (label_totals[topic] + all_smoothing)
            prior_total += prior[topic]
            pull_total += pull[topic]
        concentration = route_concentration[article]
        other_tokens = end_token - first_token - 1.0
        token = uint64(first_token)

        for run in range(article_runs[article], article_runs[article + 1]):
            _prefetch(word_table, uint64(run_words[uint64(min(run + 6, last_run))]) * uint64(4))
            coming = uint64(word_table[run_words[uint64(min(run + 3, last_run))], LIST_START])
            _prefetch(entries, coming)
            _prefetch(entries, coming + uint64(16))
            word, run_length = run_words[uint64(run)], run_lengths[uint64(run)]
            start = int64(word_table[word, LIST_START])
            end = start + int64(word_table[word, LIST_LENGTH])
            listed, position = 0.0, start
            while position < end:
                listed += (_mass(entries, position, pull) + _mass(entries, position + 1, pull)) + (
                    _mass(entries, position + 2, pull) + _mass(entries, position + 3, pull)
                )
                position += 4
            own_repeats = 0.0
            for repeat in range(run_length):
                own_repeats += uint64(labels[token + uint64(repeat)]) == own

            for _ in range(run_length):
                # Masses without this token, by arithmetic on flags: branches here are coin flips.
                old, old_place = uint64(labels[token]), uint64(start) + uint64(slots[token])
                token += uint64(1)
                was_topic, was_own, was_common = old < own, old == own, old == common
                old_count = int64(uint64(entries[old_place]) >> TOPIC_BITS)
                old_pull = pull[old]
                lighter_pull = (was_topic * (in_article[old] - 1 + prior[old])) / (
                    label_totals[old] - 1 + all_smoothing
                )
                own_tokens = in_article[own] - was_own
                common_tokens = in_article[common] - was_common
                topic_tokens = other_tokens - own_tokens - common_tokens
                topic_scale = (topic_tokens + concentration) / (topic_tokens + prior_total)
                own_mass = (
                    extra_routes
                    * (own_tokens + concentration)
                    * (own_repeats - was_own + smoothing)
                    / (own_tokens + all_smoothing)
                )
                common_mass = (
                    extra_routes
                    * (common_tokens + concentration)
                    * (int64(word_table[word, COMMON_COUNT]) - was_common + smoothing)
                    / (label_totals[common] - was_common + all_smoothing)
                )
                stay_mass = (
                    topic_scale * (old_count - 1 + smoothing) * lighter_pull
                    + was_own * own_mass
                    + was_common * common_mass
                )
                own_mass *= not was_own
                common_mass *= not was_common
                listed_elsewhere = listed - old_count * old_pull
                topic_mass = topic_scale * (listed_elsewhere + smoothing * (pull_total - old_pull))
                random_state, uniform = _uniform(random_state)
                target = uniform * (stay_mass + topic_mass + own_mass + common_mass) - stay_mass
                if target < 0:
                    continue

                new, new_place = old, old_place
                if target >= topic_mass:
                    new = own + uint64(target >= topic_mass + own_mass)
                    if extra_routes == 0:
                        continue
                else:
                    target /= topic_scale
                    pull[old] = 0.0
                    if target < listed_elsewhere:
                        position = start
                        while position < end:
                            one = _mass(entries, position, pull)
                            two = one + _mass(entries, position + 1, pull)
                            three = two + _mass(entries, position + 2, pull)
                            four = three + _mass(entries, position + 3, pull)
                            if target < four:
                                position += (target >= one) + (target >= two) + (target >= three)
                                new_place = uint64(position)
                                new = uint64(entries[new_place]) & TOPIC_MASK
                                break
                            target -= four
                            position += 4
                    else:
                        target = (target - listed_elsewhere) / smoothing
                        topic = 0
                        while topic < topics:
                            block = 0.0
                            for step in range(8):
                                block += pull[uint64(topic + step)]
                            if target < block:
                                break
                            target -= block
                            topic += 8
                        while topic < topics and target >= pull[uint64(topic)]:
                            target -= pull[uint64(topic)]
                            topic += 1
                        if topic < topics:
                            new = uint64(topic)
                            # Its slot if it has one; else the token's own if freed, or a hole.
                            place = int64(old_place) if was_topic and old_count == 1 else end
                            for position in range(start, end):
                                entry = uint64(entries[uint64(position)])
                                if entry < ONE_TOKEN:
                                    place = min(place, position)
                                elif entry & TOPIC_MASK == new:
                                    place = position
                                    break
                            new_place = uint64(place)
                            if place == end:
                                end += 4
                                word_table[word, LIST_LENGTH] = end - start
                    pull[old] = old_pull
                if new == old:  # rounding ran a search off its end
                    continue

                entries[old_place] -= ONE_TOKEN * was_topic
                in_article[old] -= 1
                label_totals[old] -= 1
                pull[old] = lighter_pull
                pull_total += lighter_pull - old_pull
                listed = listed_elsewhere + (old_count - 1) * lighter_pull
                own_repeats += int64(new == own) - int64(was_own)
                word_table[word, COMMON_COUNT] += int64(new == common) - int64(was_common)
                in_article[new] += 1
                label_totals[new] += 1
                labels[token - uint64(1)] = new
                slots[token - uint64(1)] = 0
                if new < own:
                    new_count = uint64(entries[new_place]) >> TOPIC_BITS
                    entries[new_place] = (new_count + uint64(1)) << TOPIC_BITS | new
                    slots[token - uint64(1)] = new_place - uint64(start)
                    heavier_pull = (in_article[new] + prior[new]) / (
                        label_totals[new] + all_smoothing
                    )
                    listed += heavier_pull + int64(new_count) * (heavier_pull - pull[new])
                    pull_total += heavier_pull - pull[new]
                    pull[new] = heavier_pull

        route_tokens[article, 0] = other_tokens + 1 - in_article[own] - in_article[common]
        route_tokens[article, 1] = in_article[own]
        route_tokens[article, 2] = in_article[common]
        # Chinese restaurant tables: a topic's j-th token opens one with chance α / (α + j − 1).
        for position in range(first_token, end_token):
            label = labels[uint64(position)]
            in_article[label] -= 1
            random_state, uniform = _uniform(random_state)
            tables[period, label] += uniform * (prior[label] + in_article[label]) < prior[label]
