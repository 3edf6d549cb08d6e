"""Runs: chains advanced in the background, judged at fixed iterations, seen as snapshots."""

from priorscope._runs.advice import (
    curve_meaning,
    describe,
    explain_error,
    model_notes,
    prediction_notes,
)
from priorscope._runs.costs import TooCostly, affordable_model
from priorscope._runs.draw_buffer import DrawBuffer
from priorscope._runs.handle import RunHandle, start_run
from priorscope._runs.memory import memory_budget
from priorscope._runs.optimising import Search, searches, take_search
from priorscope._runs.remedies import Change, remedy
from priorscope._runs.scheduler import Call, Visitor, available_cores, shared_scheduler
from priorscope._runs.scouts import STARTS_IN_DOUBT, Scout, Territory, scout_numbers
from priorscope._runs.series import last_of
from priorscope._runs.snapshot import Phase, Snapshot, State
