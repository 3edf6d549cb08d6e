"""The Methods menu and the Sampler view, as a visitor meets them."""

import re


def toggle(tab, method):
    tab.reveal(f".choice-{method}").click()
    tab.page.keyboard.press("Escape")


def test_a_ticked_method_gets_a_column_with_its_gap_and_outlives_a_reload(arrive):
    tab = arrive("?source=two-clusters&priors=gaussian&hidden=8")
    toggle(tab, "mean-field")
    tab.until_card_has("gaussian-mean-field", "approx", "as MCMC's between the clusters")
    tab.go_to(tab.link)
    tab.until_card_has("gaussian-mean-field", "as MCMC's between the clusters")

    toggle(tab, "mcmc")
    tab.until(lambda: not tab.card("gaussian") and "MCMC's" not in tab.card("gaussian-mean-field"))


def test_next_step_draws_the_following_iteration(arrive):
    tab = arrive("?priors=flat&tab=sampler")
    tab.until(lambda: "slice" in tab.text("main"))
    tab.press("Just two weights")
    tab.until(lambda: "Converged" in tab.card("flat") and "slice" not in tab.text("main"))

    def iteration():
        found = re.search(r"Iteration ([\d,]+) of chain 1", tab.text("main"))
        return found and int(found[1].replace(",", ""))

    for expected in 501, 502:
        tab.press("Next step")
        tab.until(lambda: iteration() == expected)  # noqa: B023 (it is called at once)
