def command() -> None:
    """Print the JSON Schema of specs, for completion in editors."""
    import json

    from rulesys.spec.schema import spec_schema

    print(json.dumps(spec_schema(), indent=1))
