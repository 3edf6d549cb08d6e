"""Lessons as Markdown files: a lecturer's own, their faults, and a picture copied as a step."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from priorscope import PriorscopeError
from priorscope._plots.view import VIEWS
from priorscope._settings import ModelSettings
from priorscope_dashboard._lessons.catalog import (
    BUILT_IN,
    LESSONS,
    in_menu_order,
    lesson_after,
    parse_lesson,
)
from priorscope_dashboard._lessons.own import _faults, load_lessons
from priorscope_dashboard._lessons.steps import as_step, lesson_settings
from priorscope_dashboard._lessons.targets import part_names
from priorscope_dashboard._session.link import from_query
from priorscope_dashboard._session.pins import Pin
from priorscope_dashboard._session.settings import PageSettings
from support.scripts import without_drawing
from support.session import exported, opened, settle

DOCS = Path(__file__).parents[2] / "docs"
STEP = "Look.\n\n```picture\nbound = 5\n```\n"


def with_line(line):
    return f"# T\n\n{STEP.replace('= 5', f'= 5{chr(10)}{line}')}"


@pytest.fixture(autouse=True)
def only_the_built_in_lessons_remain():
    built_in = dict(LESSONS)
    yield
    LESSONS.clear()
    LESSONS.update(built_in)
    BUILT_IN.update(built_in)


def test_no_built_in_step_has_a_fault():
    assert [
        each for lesson in LESSONS.values() for step in lesson.steps for each in _faults(step)
    ] == []


def test_a_file_as_windows_saves_it_is_a_lesson_that_a_link_opens(tmp_path):
    example = re.search(
        r"````markdown\n(.*?)````", (DOCS / "teaching.md").read_text("utf-8"), re.S
    )[1]
    (tmp_path / "02 Week One.MD").write_bytes(example.replace("\n", "\r\n").encode("utf-8-sig"))
    load_lessons(tmp_path)
    settings, problems = from_query("?lesson=week-one&lesson_step=2")
    assert (problems, settings.data.source, settings.view.beyond) == ([], "motorcycle", 100)


def test_a_copied_picture_is_the_same_picture(tmp_path):
    start = PageSettings().changed(source="robot-arm", left_out=[3], bound=7)
    pin = Pin(1, start.data, ModelSettings("ard", 0), start.sampler)
    shown = start.changed(
        priors=["gp"],
        pins=(pin,),
        held={"x2": 0.5},
        follow="x1=1 vs x1=0",
        tab="sweep",
        swept="scale",
        sweep_values=[0.1, 1],
        prior_widths=[("gp", "jitter", "0.1")],
        against="50% `a`\nb ",
        started=True,
    )
    pictures = shown, PageSettings(), PageSettings().changed(inputs=None)
    (tmp_path / "mine.md").write_text("# Mine\n\n" + "\n".join(map(as_step, pictures)))
    load_lessons(tmp_path)
    for number, each in enumerate(pictures, start=1):
        view = replace(each.view, lesson="mine", lesson_step=number)
        assert lesson_settings("mine", number) == replace(each, view=view)


def test_a_lessons_text_is_markdown_and_never_html():
    text = "**Bold** <script>a</script> ![x](http://example.org/x.png) [y](javascript:b)"
    html = parse_lesson(f"# T\n\n{text}\n\n```picture\n```\n").steps[0].html
    assert "<strong>Bold</strong> &lt;script&gt;" in html
    assert "<img" not in html and 'href="javascript' not in html


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STEP, "must begin with a title"),
        ("# T\n\nOnly words.\n", "after line 1 has no picture"),
        (f"# T\n\n{STEP}\nMore.\n", "after line 7 has no picture"),
        ("# T\n\n```picture\n```\n", "line 3 has no text"),
        (f"# T\n\n{STEP.replace('picture', '')}\n{STEP}", "Line 5 seems to start a picture"),
        (f"# T\n\n{STEP.replace(' = ', ': ')}", "Line 6 must be NAME = VALUE"),
        (f"# T\n\n{STEP}\n{STEP.replace('5', '0')}", "step 2, at line 12: bound: Truncation"),
        (f"# T\n\n{STEP.replace('bound', 'bond')}", "line 6: .*Did you mean 'bound'"),
        (f"# T\n\n{STEP.replace('bound', 'x_input')}", "no input '5'"),
        (f"# T\n\n{STEP.replace('bound', 'inputs')}", "no column '5'"),
        (f"# T\n\n{STEP.replace('bound', 'source')}", "'5'"),
        (f"# T\n\n{STEP * 101}", "limit is 100"),
        *(
            (
                f"# T\n\n{STEP.replace('```picture', fence)}\n{STEP}",
                "Line 5 seems to start a picture",
            )
            for fence in ("```Picture", "```pictrue", "```picture 2", "```{picture}", "```pic")
        ),
        *(
            (f"# T\n\n{STEP.replace('```', marks)}\n{STEP}", "Line 5 seems to start a picture")
            for marks in ("``", "'''", "    ```")
        ),
        (with_line("look_at = fitt"), "line 7: look_at: There is no chart 'fitt'. Did you mean"),
        (with_line("look_at = importance"), "line 7: look_at: There is no chart 'importance'"),
        (with_line("look_at = fit gp"), "line 7: look_at: There is no run 'gp'"),
        (with_line("look_at = fit flat jeffreys"), "line 7: look_at: .* at most one prior"),
        (with_line("tab = sweep\nlook_at = sweep-hidden"), "line 8: look_at: There is no chart"),
        (with_line("source = upload:a.csv\nlook_at = fitt"), "line 8: look_at: There is no chart"),
        (with_line('pins = [{"slot": 1, "bond": 5}]'), "line 7: pins: .*Did you mean 'bound'"),
        (f"# T\n\n{STEP}{' ' * 1_000_000}", "limit of 1,000,000 bytes"),
        (f"# {'T' * 1001}\n\n{STEP}", "title is over the limit of 1,000"),
        (f"# T\n\n{STEP}" + "\n" * 20_000, "limit is 20,000"),
        (f"# T\n\n{'[' * 20_000}{STEP}", "above line 5 .* limit is 20,000"),
        (with_line("\n" * 200), "line 5 has 202 lines, and the limit is 200"),
        ("# Café".encode("latin-1"), "not in UTF-8"),
    ],
    ids=lambda each: repr(each[:24]),
)
def test_a_faulty_lesson_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "bad.md").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(PriorscopeError, match=f"'bad.md'.*{message}"):
        load_lessons(tmp_path)
    assert "bad" not in LESSONS


@pytest.mark.parametrize(
    "text",
    [
        f"# T\n\n```python\nbound = 5\n```\n\n```text\nbound = 5\n```\n\n{STEP}",
        f"# T\n\nA\npicture\n\n    bound = 5\n\n{STEP.replace('```', '~~~')}",
        with_line("look_at ="),
        with_line("look_at = traces jeffreys"),
        with_line('pins = [{"slot": 2, "seed": 3, "left_out": [1]}]\nlook_at = fit pin-2'),
        with_line("source = upload:a.csv\nlayout = map\nlook_at = map"),
        with_line("source = upload:a.csv\npriors = ard\nresiduals = t\nlook_at = fit ard-t"),
        with_line("tab = hyperparameters\nlook_at = hyperparameter-summary"),
        with_line("tab = paper\nstudy = table-1\nlook_at = table-1"),
    ],
    ids=range(9),
)
def test_what_only_resembles_a_fault_opens(tmp_path, text):
    (tmp_path / "good.md").write_text(text)
    load_lessons(tmp_path)
    assert len(LESSONS["good"].steps) == 1


def test_a_lesson_of_the_first_release_opens(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "data" / "lesson-1.md", tmp_path)
    load_lessons(tmp_path)
    steps = LESSONS["lesson-1"].steps
    assert [step.look_at for step in steps] == ["effects", "findings", "findings", "words"]
    assert [pin.model.hidden for pin in lesson_settings("lesson-1", 1).pins] == [0]


@pytest.mark.long
@pytest.mark.parametrize("tab", [*VIEWS, "compare", "sweep"])
def test_look_at_may_name_every_chart_that_a_view_exports(tab):
    given = {"source": "motorcycle", "inputs": None, "hidden": 1, "follow": "time_ms=20"}
    given |= {"priors": ["gaussian", "ard"], "swept": "hidden", "sizes": [0, 1], "started": True}
    if tab == "coefficients":
        given["hidden"] = 0
    session = opened(PageSettings().changed(tab=tab, max_iterations=32, warmup=40, **given))
    settle(session)
    with without_drawing():
        charts = {name.removesuffix(".svg") for name in exported(session, "svg")}
    session.close()
    assert charts <= set(part_names(session.state.settings, session.state.data))


def test_a_folder_has_a_limit(tmp_path):
    for number in range(201):
        (tmp_path / f"week{number}.md").touch()
    with pytest.raises(PriorscopeError, match=r"201 lessons, and the limit is 200"):
        load_lessons(tmp_path)


def test_serve_stops_at_a_faulty_folder(command, tmp_path):
    code, _, errors = command("serve", "--no-show", "--lessons", tmp_path)
    assert code == 2 and "no .md file" in errors


def test_a_course_keeps_its_lesson_when_a_built_in_one_takes_the_name(tmp_path):
    (tmp_path / "prior-dependence.md").write_text(f"# Mine\n\n{STEP}")
    load_lessons(tmp_path)
    assert LESSONS["prior-dependence"].title == "Mine"
    assert in_menu_order()[0] == "prior-dependence"
    assert lesson_after("baseline") == "hmc-and-metropolis"


def test_the_lessons_menu_follows_the_lecture():
    queries = re.findall(r"localhost:5006/\?([^)\s]+)", (DOCS / "lecture.md").read_text("utf-8"))
    opened_by_links = [from_query(query) for query in queries]
    assert [settings.view.lesson for settings, _ in opened_by_links] == in_menu_order()
    assert not any(problems for _, problems in opened_by_links)
