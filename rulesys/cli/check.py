from typer import Exit

from rulesys.cli import options


def command(
    spec: options.Spec,
    data: options.Data = None,
    overrides: options.Overrides = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Report the problems of a spec and its corpus, without learning."""
    from rulesys.cli.session import complain, working
    from rulesys.experiment.description import check
    from rulesys.experiment.storage import as_json
    from rulesys.report.console import show
    from rulesys.report.findings import findings_view
    from rulesys.spec.loader import load_sound_parts

    loaded, faults = load_sound_parts(spec, data, overrides or ())
    with working(jobs) as workers:
        found = check(loaded, workers, faults)
    if json:
        keys = ("format", "examples", "speakers", "classes")
        print(as_json({key: getattr(found, key) for key in keys}))
    else:
        show(findings_view(found))
    if found.problems:
        complain("\n" + "\n\n".join(found.problems))
        raise Exit(2)
