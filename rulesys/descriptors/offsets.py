"""A speaker's hidden offset: token = label's mean + speaker's offset + noise.

A speaker's plain mean is a poor guess at the offset when the tokens are few or of few vowels.
Here each token's label is guessed softly, and the offset is the posterior mean given the guesses.
"""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.kernels import kernel

ROUNDS = 8
# The noise is Student's t, so that a mistracked formant does not drag its speaker along.
DEGREES = 6.0
# A speaker's labels are expected in the training shares, as firmly as if by so many tokens. More
# places usual speakers a little better, and takes a class for the offset of one who says no other.
USUAL_TOKENS = 3.0
# At first, this share of the variance between labels is allowed to speakers' means.
UNUSUAL_SHARE = 0.3
# A speaker's plain mean counts for half with so many tokens, unless their labels move it by this
# share of the variance between labels. More trusts it for speakers who say other things.
MANY_TOKENS = 40
USUAL_SHIFT = 0.1


@dataclass(frozen=True, eq=False)
class OffsetModel:
    """`axes` turn values less `centre` into coordinates with noise of variance 1, in which the
    offsets are independent with variance `spread`. `means` are the labels', in those coordinates.
    Without `usual_tokens`, every speaker is taken to say the labels in the shares of `log_prior`.
    """

    centre: Array
    axes: Array
    spread: Array
    means: Array
    log_prior: Array
    usual_tokens: float | None = USUAL_TOKENS

    def __post_init__(self) -> None:
        size = self.centre.size
        require(
            self.axes.shape == (size, size) and self.spread.shape == self.centre.shape,
            "offset axes",
        )
        require(np.isfinite(self.axes).all() and (self.spread > 0).all(), "offset values")
        require(self.usual_tokens is None or self.usual_tokens > 0, "usual tokens")
        require(
            self.log_prior.ndim == 1 and self.means.shape == (self.log_prior.size, size),
            "offset means",
        )

    def offsets(self, values: Array, speaker: Array, count: int) -> Array:
        """Each of `count` speakers' offset from zero, given their tokens and no labels."""
        known, back = ~np.isnan(values), np.linalg.pinv(self.axes)
        # Single precision is twice as quick, and the guesses are far less exact than it is.
        given = (values - self.centre, self.axes, back, self.means, self.spread, self.log_prior)
        centred, axes, turn, means, spread, log_shares = (each.astype(np.float32) for each in given)
        others, variance = np.zeros_like(centred), np.broadcast_to(spread, values.shape)
        if self.usual_tokens:
            first = self._first_guess(np.where(known, centred, 0) @ axes, speaker, count)
            others, variance = (each.astype(np.float32) for each in first)
        expected, usual = others @ turn, (self.usual_tokens or 0) * np.exp(log_shares)
        tail, heard = DEGREES + values.shape[1], known.mean(axis=1, dtype=np.float32)[:, None] ** 2

        def own_sums(of: Array) -> tuple[Array, Array]:
            """For each speaker; and for each token, that of its speaker's other tokens."""
            sums = sums_by(speaker, of, count)
            return sums, sums.astype(np.float32).take(speaker, axis=0) - of

        for _ in range(ROUNDS):
            tokens = np.where(known, centred, expected) @ axes
            shifted, precision = tokens - others, 1 / (1 + variance)
            pulls = shifted * precision
            distances = precision @ (means**2).T - pulls @ (2 * means).T
            distances += np.einsum("td,td->t", pulls, shifted)[:, None]
            scaled = DEGREES + np.maximum(distances, 0)
            likelihoods = -tail / 2 * np.log(scaled)
            guesses = _likely(log_shares + likelihoods)
            if self.usual_tokens:
                log_shares = np.log(np.maximum(own_sums(guesses)[1], 0) + usual)
                guesses = _likely(log_shares + likelihoods)
            trusted = guesses * np.minimum(1, tail / scaled) * heard
            weight = np.einsum("tk->t", trusted)[:, None]
            residuals_by_speaker, residuals_of_others = own_sums(weight * tokens - trusted @ means)
            weights, weight_of_others = own_sums(weight)
            expected = (guesses @ means + others) @ turn
            # Each token is judged against the offset that the speaker's other tokens suggest.
            variance = spread / (1 + spread * np.maximum(weight_of_others, 0))
            others = variance * residuals_of_others
        offsets = (self.spread / (1 + self.spread * weights) * residuals_by_speaker) @ back
        if self.usual_tokens:
            plain = means_by(speaker, np.nan_to_num(values - self.centre), known, count)
            offsets += self._trust_in_mean(guesses, known, speaker, count) * (plain - offsets)
        return self.centre + offsets

    def _trust_in_mean(self, guesses: Array, known: Array, speaker: Array, count: int) -> Array:
        """Of many tokens in the usual shares, the plain mean is better: no guess biases it."""
        shares = np.exp(self.log_prior)
        apart = self.means - shares @ self.means
        shifts = means_by(speaker, guesses @ apart, np.ones((len(speaker), 1)), count)
        unusual = (shifts**2).sum(axis=1) / max(shares @ (apart**2).sum(axis=1), 1e-12)
        tokens = sums_by(speaker, known, count) ** 2
        return np.exp(-((unusual[:, None] / USUAL_SHIFT) ** 2)) * tokens / (tokens + MANY_TOKENS**2)

    def _first_guess(self, tokens: Array, speaker: Array, count: int) -> tuple[Array, Array]:
        """For each token, its speaker's offset and that offset's variance, from their mean alone.

        The mean is trusted least in the directions in which labels differ.
        """
        shares, counts = np.exp(self.log_prior), np.bincount(speaker, minlength=count)
        usual = shares @ self.means
        between = (self.means - usual).T * shares @ (self.means - usual)
        offsets = sums_by(speaker, tokens - usual, count) / np.maximum(counts, 1)[:, None]
        for size in np.unique(counts[counts > 0]):
            total = np.diag(self.spread + 1 / size) + between * max(UNUSUAL_SHARE, 1 / size)
            own = np.linalg.solve(total, offsets[counts == size].T).T
            offsets[counts == size] = own * self.spread * (1 - 1 / size)
        return offsets[speaker], self.spread / (1 + self.spread * (counts[speaker, None] - 1))


def _likely(scores: Array) -> Array:
    """Their softmax. Chances too small for a float32 would slow every product that they enter."""
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    return odds / np.einsum("tk->t", odds)[:, None]


def sums_by(group: Array, values: Array, count: int) -> Array:
    return _sums(group.astype(np.int64), np.ascontiguousarray(values, np.float64), count)


@kernel("f8[:, ::1](i8[::1], f8[:, ::1], i8)")
def _sums(group: Array, values: Array, count: int) -> Array:
    sums = np.zeros((count, values.shape[1]))
    for row in range(len(group)):
        for column in range(values.shape[1]):
            sums[group[row], column] += values[row, column]
    return sums


def means_by(group: Array, values: Array, weights: Array, count: int) -> Array:
    """Weighted means; 0 for a group without weight."""
    return sums_by(group, values * weights, count) / np.maximum(
        sums_by(group, weights, count), 1e-12
    )


def fit_offsets(values: Array, labels: Array, speaker: Array) -> OffsetModel:
    """Learn the labels' means and both covariances from the training speakers."""
    _, labels, tokens_of_label = np.unique(labels, return_inverse=True, return_counts=True)
    _, speaker, tokens_of_speaker = np.unique(speaker, return_inverse=True, return_counts=True)
    known, size = ~np.isnan(values), values.shape[1]
    centre = np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1)
    values = np.where(known, values - centre, 0)
    floor = np.diag(1e-4 * values.var(axis=0) + 1e-12)
    offsets, weights = np.zeros((len(tokens_of_speaker), size)), known.astype(float)
    for _ in range(ROUNDS):
        means = means_by(labels, values - offsets[speaker], weights, len(tokens_of_label))
        offsets = means_by(speaker, values - means[labels], weights, len(offsets))
        offsets -= offsets.mean(axis=0)
        residuals = (values - means[labels] - offsets[speaker]) * known
        freedom = len(values) - len(offsets) - len(means) + 1
        noise = _covariance(residuals * np.sqrt(weights), freedom) + floor
        # Without repeated tokens, noise and offset cannot be told apart: call it all noise.
        if freedom < size:
            noise, offsets = _covariance(values, len(values)) + floor, 0 * offsets
        distances = (residuals @ np.linalg.inv(noise) * residuals).sum(axis=1, keepdims=True)
        weights = known * np.minimum(1, (DEGREES + size) / (DEGREES + distances))
    whiten = np.linalg.inv(np.linalg.cholesky(noise)).T
    spread, turn = np.linalg.eigh(whiten.T @ _covariance(offsets, len(offsets) - 1) @ whiten)
    # The speakers' estimated offsets vary by their own spread plus the noise of their means.
    spread = np.maximum(spread - np.mean(1 / tokens_of_speaker), 0.01)
    prior = np.log(tokens_of_label / len(values))
    return OffsetModel(centre, whiten @ turn, spread, means @ whiten @ turn, prior)


def _covariance(deviations: Array, freedom: int) -> Array:
    """Drawn toward its diagonal, the more so the fewer the rows."""
    covariance = deviations.T @ deviations / max(1, freedom)
    shrink = min(1, 3 / max(1, freedom))
    return (1 - shrink) * covariance + shrink * np.diag(covariance.diagonal())
