import time


def eventually(condition, seconds=120, pause=time.sleep):
    """Poll until the condition holds. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        pause(0.02)
    return result
