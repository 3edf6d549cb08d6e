"""A prior that keeps hidden units apart. Try: priorscope serve --plugin examples/apart.py

It is the Gaussian prior, times a factor that vanishes wherever two units of the first layer have
the same weights and bias. A tanh unit is the same when all their signs are turned, so that counts
too.
"""

import numpy as np

import priorscope

REACH = 2.0  # the distance within which units repel each other


def log_density(w):
    units, inputs = len(w.hidden_biases), w.input_weights.shape[1]
    squares = inputs * np.sum(w.input_weights**2) + units * np.sum(w.output_weights**2)
    squares += units * np.sum(w.hidden_weights**2) + np.sum(w.later_biases**2)
    result = -(squares + np.sum(w.hidden_biases**2) + np.sum(w.output_biases**2)) / (2 * 2.0**2)
    for a in range(units):
        for b in range(a):
            for sign in 1.0, -1.0:
                gap = (w.hidden_biases[a] - sign * w.hidden_biases[b]) ** 2
                for h in range(inputs):
                    gap += (w.input_weights[a, h] - sign * w.input_weights[b, h]) ** 2
                result += np.log(-np.expm1(-gap / REACH**2))
    return result


priorscope.Prior(
    "apart", log_density=log_density, description="Gaussian weights, but no two units are alike."
)
