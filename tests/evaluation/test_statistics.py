import numpy as np
import pytest
from scipy import stats

from portrait_style.evaluation import statistics
from portrait_style.evaluation.distribution import kid

VALUES = np.random.default_rng(0).normal(size=20)


def ends(figure):
    return figure["low"], figure["high"]


def test_the_mean_of_independent_values_has_students_interval():
    assert ends(statistics.mean(VALUES, range(20))) == pytest.approx(stats.ttest_1samp(VALUES, 0).confidence_interval())


def test_repeating_each_photos_value_does_not_narrow_the_interval():
    repeated = statistics.mean(VALUES.repeat(5), np.arange(20).repeat(5))
    assert repeated["n"] == 100
    assert ends(repeated) == pytest.approx(ends(statistics.mean(VALUES, range(20))))


@pytest.mark.parametrize("hits", [0, 13, 20])
def test_a_share_has_wilsons_interval(hits):
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert ends(statistics.share(np.arange(20) < hits, range(20))) == pytest.approx(expected, abs=1e-6)


def test_a_correlation_has_fishers_interval():
    other = VALUES + np.arange(20) / 5
    expected = stats.pearsonr(VALUES, other).confidence_interval()
    assert ends(statistics.correlation(VALUES, other, range(20))) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("count", [6, 20])
def test_a_median_lies_between_order_statistics(count):
    expected = stats.quantile_test(VALUES[:count]).confidence_interval()
    assert ends(statistics.median(VALUES[:count])) == pytest.approx(expected)


def test_too_few_samples_give_no_interval():
    assert ends(statistics.mean([1, 2], ["a", "a"])) == ends(statistics.median(VALUES[:5])) == (None, None)
    assert statistics.correlation([1, 2, 3], [1, 3, 2], "abc") is None


def test_kids_interval_covers_zero_for_like_sets_and_not_for_unlike_ones():
    def covers(seed, shift):
        a, b = np.random.default_rng(seed).normal(size=(2, 60, 8))
        figure = statistics.between_sets(kid, a + shift, range(60), b)
        return figure["low"] <= 0 <= figure["high"]

    assert sum(covers(seed, 0) for seed in range(40)) >= 36
    assert sum(covers(seed, 1) for seed in range(40)) <= 2
