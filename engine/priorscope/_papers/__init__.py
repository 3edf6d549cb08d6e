"""The papers' figures, tables and studies, computed afresh."""

from priorscope._papers.base import REPRODUCTIONS, Effort, Plan
from priorscope._papers.iris import FIGURE_4_BOUND
