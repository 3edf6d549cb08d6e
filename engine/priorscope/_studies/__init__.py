"""Work made of independent fits: comparisons, sweeps and replications."""

from priorscope._studies.assessments import Assessment, Assessments
from priorscope._studies.batch import Batch, BatchResults, OutcomeCache
from priorscope._studies.candidates import (
    distinct_names,
    finished_candidates,
    graded_colours,
    grid_candidates,
    recipe_of,
    shared_title,
    swept_models,
    titles_among,
    without_shared_title,
)
from priorscope._studies.cross_validation import Candidate, CrossValidation
from priorscope._studies.job import TEST, TRAINING, Job, run_profile
from priorscope._studies.journal import Journal
from priorscope._studies.outcome import Outcome
from priorscope._studies.reliability import doubts_about, gap_sentence, note_on, note_on_run
from priorscope._studies.separate_chains import sample_separately
from priorscope._studies.verdict import NO_VERDICT_YET, Ruling, still_sampling, verdict
from priorscope._studies.weighing import evidence_from, evidence_jobs
