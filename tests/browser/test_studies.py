import zipfile


def test_two_runs_are_pinned_and_compared(visit):
    tab = visit("?priors=flat&bound=1.5&folds=2")
    for bound, pin in ("5", "pin-1"), ("100", "pin-2"):
        tab.until_converged("flat")
        curve = tab.curve("flat")
        tab.act("pin flat")
        tab.until(lambda: "Unpin" in tab.card("flat"))
        tab.type("bound", bound)
        tab.until(lambda pin=pin, curve=curve: tab.curve(pin) == curve)
    tab.open_view("compare")
    tab.until(lambda: "3. Flat, B = 1.5" in tab.text(".table-ranking"))
    tab.until(lambda: [len(each["value"]) for each in tab.marks("utility", "cells")] == [2] * 3)
    assert "unreliable" not in tab.text(".verdict")  # any row with a high Pareto k was refitted

    tab.tick("flat")
    tab.until(lambda: "Flat, B = 5 predicts best" in tab.text(".verdict"))
    tab.tick("flat")
    tab.choose("cv", "k-fold")
    tab.until(
        lambda: "2-fold" in tab.text(".table-ranking") and "Clearly worse" in tab.text(".verdict")
    )
    tab.act("unpin pin-1")
    tab.until(lambda: "B = 1.5" not in tab.text(".chips"))


def test_k_fold_is_offered_where_leave_one_out_fails(visit):
    tab = visit(
        "?source=robot-arm&priors=ard,hierarchical&hidden=8&warmup=10&max_iterations=16"
        "&folds=2&tab=compare"
    )
    tab.until(lambda: "run k-fold before choosing" in tab.text(".verdict"))
    tab.act("kfold")
    tab.until(lambda: "2-fold" in tab.text(".table-ranking"))
    tab.until(lambda: "Provisionally" in tab.text(".verdict"))


def test_a_sweep_shows_partial_results_and_is_cancelled(visit):
    tab = visit("?tab=sweep&priors=jeffreys&bound=2&bounds=2,3,600,700,800,900,1000")
    tab.act("launch")
    tab.until(lambda: "B = 2" in tab.text(".table-ranking"))
    tab.act("cancel")
    stopped = tab.until(lambda: "Cancelled" in (text := tab.text(".progress")) and text)
    assert "7 of 7" not in stopped
    tab.until(lambda: any(line["x"][0] == 2 for line in tab.marks("sweep-bound", "line")[-1:]))
    with zipfile.ZipFile(tab.download("Numbers of this view").path()) as archive:
        assert all(b"Partial: " in archive.read(name) for name in archive.namelist())

    tab.open_view("paper")
    tab.choose("study", "Figure 1")
    tab.until(lambda: "Two units fitted" in tab.text(".strip"))
    tab.act("launch")
    tab.until(lambda: "Inflection points" in tab.text(".findings"))
    tab.open_view("sweep")
    tab.until(lambda: tab.text(".progress") == stopped)
