"""Whether two models' per-frame scores differ."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000
ALIKE = 0.1  # the least autocorrelation of frames that are alike


def mann_whitney(first: ArrayLike, second: ArrayLike) -> float:
    """The p-value of the paper's test: two-sided Mann-Whitney U."""
    from scipy.stats import mannwhitneyu  # slow to import, and one model's test does not need it

    if np.ptp(np.append(first, second)) == 0:  # all ties: the statistic has no variance
        return 1.0
    return float(mannwhitneyu(first, second, alternative="two-sided").pvalue)


def paired_interval(differences: NDArray[np.float64]) -> tuple[float, float]:
    """A 95% interval of the mean of two models' differences, given as seeds by frames in order.

    The bootstrap draws seeds, and runs of neighbouring frames, which are alike.
    """
    seeds, frames = differences.shape
    rng, length = np.random.default_rng(0), _block_length(differences.mean(axis=0))
    means = []
    for _ in range(RESAMPLES):
        starts = rng.integers(frames, size=(-(-frames // length), 1))
        drawn = ((starts + np.arange(length)) % frames).ravel()[:frames]
        means.append(differences[np.ix_(rng.integers(seeds, size=seeds), drawn)].mean())
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def _block_length(series: NDArray[np.float64]) -> int:
    """Twice the lag at which frames stop being alike; at most a quarter of the frames."""
    centred = series - series.mean()
    covariances = np.correlate(centred, centred, "full")[len(series) - 1 :]
    lag = int(np.argmax(covariances <= ALIKE * covariances[0]))
    return max(min(2 * lag, len(series) // 4), 1)
