import time


def eventually(condition, seconds=120, pause=time.sleep):
    """Poll until the condition holds. The limit only keeps a broken test from hanging."""
    deadline, gap = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        pause(gap)
        gap = min(1.15 * gap, 0.2)  # looking takes a core away from what is awaited
    return result
