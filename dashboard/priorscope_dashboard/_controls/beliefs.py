"""The sidebar's list of beliefs, and the box in which to state another."""

from priorscope._beliefs import can_be_read
from priorscope._data import Dataset
from priorscope._errors import two_figures
from priorscope_dashboard._html import render
from priorscope_dashboard._session.session import Session


def _examples(data: Dataset, output: int, name: str) -> list[str]:
    """One of each main kind, in these data's own words and numbers."""
    low, high = data.output_range(output)
    lower, upper = (two_figures(low + share * (high - low)) for share in (0.2, 0.4))
    subject = "" if len(data.distinct_outputs) == 1 else f"{data.output_names[output]} "
    middle = float(data.coding.values_along(name, data.medians[None])[0])
    texts = [f"above {lower}", f"{name}={data.coding.spell(name, middle, 2)}: {lower} to {upper}"]
    if name in data.numeric_inputs:
        texts.insert(0, f"increasing in {name}")
    return [subject + text for text in texts]


def belief_section(session: Session) -> str:
    state = session.state
    context = state.context
    data = state.data
    output = context.output if context.output in data.distinct_outputs else data.distinct_outputs[0]
    name = context.x_input if context.x_input in data.coding.sources else data.first_input
    return render(
        "belief_section",
        beliefs=[
            (text, is_on, not can_be_read(text, data))
            for text, is_on in state.latest.stated.items()
        ],
        examples=_examples(data, output, name),
        is_drawing=state.latest.view.drawing is not None,
        is_taught=session.player.keeps("beliefs"),
        can_undo=session.believer.can_undo,
    )
