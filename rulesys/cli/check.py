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
    from json import dumps

    from rulesys.cli.stderr import complain, working
    from rulesys.experiment.checking import check
    from rulesys.report.console import show
    from rulesys.report.findings import findings_view
    from rulesys.spec.loader import load_sound_parts

    loaded, faults = load_sound_parts(spec, data, overrides or ())
    with working(jobs) as workers:
        found = check(loaded, workers, faults)
    if json:
        keys = ("format", "examples", "speakers", "classes")
        print(dumps({key: getattr(found, key) for key in keys}))
    else:
        show(findings_view(found))
    if found.problems:
        complain("\n" + "\n\n".join(found.problems))
        raise Exit(2)
