"""The kinds of move. A sampler is a sequence of them, run once an iteration."""

from enum import IntEnum


class Move(IntEnum):
    # All weights at once.
    HMC = 0
    RANDOM_WALK = 1
    # One unit's input weights.
    SHARPEN = 2
    SLIDE = 3
    TILT = 4
    REDRAW = 5
    # One unit's output weights, with its input weights where a ridge needs them.
    FLIP = 6
    FOLLOW_TAIL = 7
    STRAIGHTEN = 8
    SHIFT_OUTPUT = 9
    RESCALE_OUTPUTS = 10
    # The input-weight moves again, with every output weight refitted.
    SHARPEN_AND_REFIT = 11
    SLIDE_AND_REFIT = 12
    TILT_AND_REFIT = 13
    REDRAW_AND_REFIT = 14
    # A unit from the warm-up's archive, refitted likewise; and the output weights alone.
    RECALL_AND_REFIT = 15
    REFRESH_OUTPUTS = 16
    # Hyperparameters.
    RESCALE_GROUP = 17
    GIBBS = 18
