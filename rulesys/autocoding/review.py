"""The order in which to check tokens: first those whose class is most likely to be wrong."""

import numpy as np

from rulesys.autocoding.choosing import Guesses
from rulesys.examples.arrays import Array

# How often an ear is taken to slip. A higher rate moves disputed codes ahead of uncoded tokens.
SLIP_RATE = 0.05


def review_order(guesses: Guesses, codes: Array) -> Array:
    """Each token's place, from 1. `codes` has the user's class, or -1 for an uncoded token.

    The doubt in a guess is the probability of the other classes. That in a code weighs the model's
    odds against it with how seldom an ear slips. Codes that the model agrees with come last.
    """
    agreeing = guesses.probabilities[np.arange(len(codes)), codes]
    against = SLIP_RATE * (1 - agreeing) / (guesses.probabilities.shape[1] - 1)
    slipped = against / (against + (1 - SLIP_RATE) * agreeing)
    doubt = np.where(codes < 0, 1 - guesses.confidence, slipped)
    agreed = (codes >= 0) & ~is_disputed(guesses, codes)
    return np.argsort(np.lexsort((-doubt, agreed))) + 1


def is_disputed(guesses: Guesses, codes: Array) -> Array:
    return (codes >= 0) & (guesses.chosen >= 0) & (guesses.chosen != codes)
