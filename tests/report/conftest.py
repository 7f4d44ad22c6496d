import pytest
from saved_runs import AWKWARD, RULES, run

CUES = """
window 25 ms
let F = formants(count: 3)
F1 = F[1]            # the first formant, <u>"open"</u> when high
`<i>$F_2$` = F[2]    # the second formant
"""


@pytest.fixture(scope="session")
def awkward_run(speech):
    """Recordings whose classes, descriptors and meanings look like markup or a formula."""
    names = (*AWKWARD, "=ə,</script>")
    members = (["iy", "aa"], ["ih", "ao"], ["eh", "uw"], ["s", "sh"])
    spec = {
        "data": {"root": str(speech), "classes": dict(zip(names, members, strict=True))},
        "descriptors": {"cues": CUES},
        "learners": {
            "rules": {**RULES, "max_rules": 60, "price": 0, "blur": 0.5},
            "few": {**RULES, "max_rules": 4, "select": 2},
            "tan": {"type": "bayes", "bins": 3},
        },
        "evaluation": {"split": {"folds": 2}, "permutations": 2, "within": ["label"]},
    }
    return run(spec)
