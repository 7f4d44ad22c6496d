import html
import json
import os
import re
import shutil
import subprocess

import pytest
from saved_runs import AWKWARD, RULES, run

from rulesys.report.page import page

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-logging=stderr",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# The policy forbids every request, so the browser reports on its console any that is attempted.
POLICY = """<meta http-equiv="Content-Security-Policy" content="default-src 'none';
img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"""
PROBE = """<script>
const texts = query => [...document.querySelectorAll(query)].map(each => each.textContent.trim());
const menu = document.querySelector("select");
menu.selectedIndex = 2;
menu.dispatchEvent(new Event("change"));
console.log("probe");
document.title = JSON.stringify({
  classes: texts("select option"),
  filtered: texts("tr[data-class]:not([hidden]) td:first-child"),
  drawn: texts("svg text"),
  headings: texts("h3"),
  spectrograms: document.querySelectorAll("svg image").length,
});
</script>"""


@pytest.fixture(scope="module")
def written(speech):
    classes = dict(zip(AWKWARD, (["iy", "aa"], ["ih", "ao"], ["eh", "uw"]), strict=True))
    cues = "window 25 ms\nlet F = formants(count: 3)\nF1 = F[1]\n`<i>$F_2$` = F[2]"
    spec = {
        "data": {"root": str(speech), "classes": classes},
        "descriptors": {"cues": cues},
        "learners": {"rules": RULES, "tan": {"type": "bayes", "bins": 3}},
        "evaluation": {"split": {"folds": 2}, "permutations": 2, "within": ["label"]},
    }
    outcome = run(spec)
    return page([outcome.report], outcome)


def test_the_page_links_to_nothing_outside_itself(written):
    links = re.findall(r'(?:href|src)="([^"]*)"|url\(([^)]*)\)', written)
    assert links and all("".join(link).startswith(("#", "data:")) for link in links)
    assert '<b>"x"' not in written and "<i>" not in written


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_in_a_browser(written, tmp_path):
    path = tmp_path / "page.html"
    probed = written.replace("<head>", f"<head>{POLICY}").replace("</body>", f"{PROBE}</body>")
    path.write_text(probed, encoding="utf-8")
    command = [
        "chromium",
        *FLAGS,
        f"--user-data-dir={tmp_path / 'user'}",
        "--dump-dom",
        path.as_uri(),
    ]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    (message,) = (line for line in ran.stderr.splitlines() if ":CONSOLE" in line)
    assert '"probe"' in message
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", ran.stdout)[1]))
    assert seen["classes"] == ["all", *AWKWARD]
    assert "[i]" in seen["filtered"]
    assert all("[i]" in classes.split(", ") for classes in seen["filtered"])
    assert {*AWKWARD, "<i>$F_2$"} <= set(seen["drawn"])
    assert {"Confusions", "Rules", "Networks"} <= set(seen["headings"])
    assert seen["spectrograms"] > 0
