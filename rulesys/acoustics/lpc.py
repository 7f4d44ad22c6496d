"""Linear prediction. A model is a₁..aₚ of A(z) = 1 + Σ aₖ z⁻ᵏ; silence has none."""

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel


def lpc(frames: Array, order: int) -> Array:
    """The autocorrelation method, [frames, order]."""
    return levinson(_lagged_products(np.ascontiguousarray(frames), order))


@kernel("f8[:, ::1](f4[:, ::1], i8)")
def _lagged_products(frames: Array, order: int) -> Array:
    products = np.empty((len(frames), order + 1))
    for row in range(len(frames)):
        frame = frames[row].astype(np.float64)
        for lag in range(order + 1):
            later, total = frame[lag:], 0.0
            for n in range(len(later)):
                total += frame[n] * later[n]
            products[row, lag] = total
    return products


@kernel("f8[:, ::1](f8[:, ::1])")
def levinson(correlations: Array) -> Array:
    order = correlations.shape[1] - 1
    models = np.zeros((len(correlations), order))
    for row in range(len(correlations)):
        r, a = correlations[row], models[row]
        # A trace of white noise keeps the filter of a pure tone stable.
        error = r[0] * (1 + 1e-7)
        for m in range(order):
            total = r[m + 1]
            for k in range(m):
                total += a[k] * r[m - k]
            a[m] = reflection = -total / error
            for k in range((m + 1) // 2):
                left, right = a[k], a[m - 1 - k]
                a[k], a[m - 1 - k] = left + reflection * right, right + reflection * left
            error *= 1 - reflection * reflection
    return models


def _lower_orders(models: Array) -> list[Array]:
    """The models of order 1 to p that Levinson's recursion passed through."""
    orders = [models.astype(np.float64)]
    while orders[-1].shape[1] > 1:
        head, k = orders[-1][:, :-1], np.clip(orders[-1][:, -1:], -0.999999, 0.999999)
        orders.append((head - k * head[:, ::-1]) / (1 - k**2))
    return orders[::-1]


def reflections(models: Array) -> Array:
    return np.clip(np.column_stack([a[:, -1] for a in _lower_orders(models)]), -0.999999, 0.999999)


def log_area_ratios(models: Array) -> Array:
    k = reflections(models)
    return np.log((1 - k) / (1 + k))


def cepstrum(models: Array) -> Array:
    """c₁..cₚ of 1 / A(z)."""
    c = np.zeros(models.shape)
    for n in range(1, models.shape[1] + 1):
        earlier = np.arange(1, n) * c[:, : n - 1] * models[:, : n - 1][:, ::-1]
        c[:, n - 1] = -models[:, n - 1] - earlier.sum(axis=1) / n
    return c


def signal_correlations(models: Array) -> Array:
    """The autocorrelation at lags 0 to p of the signal that a model describes, with r₀ = 1."""
    r = np.ones((len(models), models.shape[1] + 1))
    for m, a in enumerate(_lower_orders(models), 1):
        r[:, m] = -(a * r[:, :m][:, ::-1]).sum(axis=1)
    return r


def filter_correlations(models: Array) -> Array:
    """b such that the residual energy aᵀRa is Σ bₖ rₖ."""
    a = np.column_stack([np.ones(len(models)), models])
    size = a.shape[1]
    lags = [(2 - (k == 0)) * (a[:, k:] * a[:, : size - k]).sum(axis=1) for k in range(size)]
    return np.column_stack(lags)
