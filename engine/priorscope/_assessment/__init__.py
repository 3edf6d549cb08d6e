"""How well a posterior predicts cases that it has not seen, and which of several does best."""
