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
    # Likewise: a unit from the warm-up's archive, or one nearer to a draw from its prior.
    RECALL_AND_REFIT = 15
    RENEW_AND_REFIT = 16
    # The output weights alone, and a trajectory along which they are refitted.
    REFRESH_OUTPUTS = 17
    HMC_AND_REFIT = 18
    # Hyperparameters: widths together with their weights, and Gibbs steps.
    STRETCH_AND_REFIT = 19
    STRETCH = 20
    GIBBS = 21
    # Choose the unit for the moves that follow. Those on one unit share most of their work.
    PICK_UNIT = 22


REFITS = frozenset(Move(number) for number in range(Move.SHARPEN_AND_REFIT, Move.STRETCH))
