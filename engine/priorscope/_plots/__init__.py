"""Plots described as plain values, which the page, figure files and CSV all draw on."""

from priorscope._plots.answers import (
    answer_to,
    checks_of,
    effect_sample,
    effects_by_level_of,
    effects_of,
    remembered,
    sensitivities_of,
)
from priorscope._plots.averages import describe_weights
from priorscope._plots.belief_answers import account_frame, accounts_of
from priorscope._plots.beliefs_view import conflicts_in, has_beliefs
from priorscope._plots.chart import Chart, Facet, Grip, Mark, Plot, Shape
from priorscope._plots.checks_view import figures_of
from priorscope._plots.coefficients_view import coefficients_of
from priorscope._plots.comparison import comparison_findings, evidence_findings, sweep_findings
from priorscope._plots.context import PlotContext
from priorscope._plots.files import (
    as_csv,
    export_files,
    figure_files,
    looks_like_formula,
    number_files,
)
from priorscope._plots.findings import Findings, Table, with_note
from priorscope._plots.fit import Fit
from priorscope._plots.fit_view import overlays_the_runs
from priorscope._plots.folders import save_export
from priorscope._plots.gaps import Gapped, gap_between, gap_of, gap_table
from priorscope._plots.groups import needs_a_plot_for_each_level
from priorscope._plots.holoviews_layout import as_holoviews
from priorscope._plots.html import html_report, notebook_html
from priorscope._plots.predictions import prediction_file, prediction_findings
from priorscope._plots.prior_view import traits_in
from priorscope._plots.run_findings import report_findings, view_findings, view_parts
from priorscope._plots.run_summary import run_summary
from priorscope._plots.sampler_view import chosen_weights, weight_names
from priorscope._plots.sensitivity_view import sensitivity_row
from priorscope._plots.sweeps import sweep_charts
from priorscope._plots.terminal import print_findings
from priorscope._plots.thumbnails import data_thumbnail, prior_thumbnail
from priorscope._plots.view import PREDICTIONS, VIEWS, View, posteriors, with_priors
