"""A run in a notebook."""

from dataclasses import replace

import plotly.graph_objects as go

from logreg_core.descent.running.run import Run
from logreg_core.export import html
from logreg_core.figures.boundary import boundary_figure, natural_axes
from logreg_core.figures.curves import cost_figure, natural_view, parameters_figure
from logreg_core.figures.quality import quality_figures
from logreg_core.figures.style import dress

MOST_TERMS, MOST_CURVES = 30, 12


def as_html(run: Run) -> str:
    # The classes keep Jupyter from typesetting whatever stands between two dollar signs in a user's text.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html.about(run, MOST_TERMS)}</div>'


def _main_charts(run: Run) -> dict[str, go.Figure]:
    shown = dress([run])
    return {"cost": cost_figure(shown), "boundary": boundary_figure(shown, natural_axes(run.data))}


def charts(run: Run) -> dict[str, go.Figure]:
    shown = dress([run])
    return _main_charts(run) | {
        "gap": cost_figure(shown, replace(natural_view([run]), measure="gap")),
        "parameters": parameters_figure(run, range(min(len(run.theta), MOST_CURVES)), file_units=False),
        **{title.lower(): chart for title, chart in quality_figures(shown[0]).items()},
    }


def display(run: Run) -> None:
    from IPython.display import display

    display({"text/html": as_html(run), "text/plain": repr(run)}, raw=True)
    for chart in _main_charts(run).values():
        # The user's own Plotly renderer, without the nbformat that `show` insists on.
        display(chart._repr_mimebundle_(), raw=True)
