"""The report as one HTML page that needs no network."""

from collections.abc import Sequence
from functools import partial

import jinja2

from rulesys.evaluation.results import Report
from rulesys.experiment.learning import Outcome
from rulesys.report.console import text
from rulesys.report.page.chapters import parts_of
from rulesys.report.page.gallery import Gallery

# Small enough to send by mail, with a margin under 10 MB. Examples fill what the rest leaves.
MOST_BYTES = 9_500_000


def page(reports: Sequence[Report], outcome: Outcome | None = None, clips: bool = False) -> str:
    """With a run's `outcome`, also its models and examples; with `clips`, their sound."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: text(value).plain if type(value) is str else value,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    gallery = Gallery(outcome, clips) if outcome else None
    render = partial(templates.get_template("page.html").render, parts=parts_of(reports, gallery))
    bare = render(gallery=None)
    return render(gallery=gallery.contents(MOST_BYTES - len(bare.encode()))) if gallery else bare
