"""Runs: any method's steps in the background, assessed at fixed iterations, seen as snapshots."""

from priorscope._runs.costs import TooCostly, affordable_model
from priorscope._runs.handle import NO_REPLAY, RunHandle, start_run
from priorscope._runs.memory import memory_budget
from priorscope._runs.scheduler import Call, Visitor, shared_scheduler
from priorscope._runs.series import last_of
