"""A run as one HTML file that works offline."""

import base64
import hashlib
import html
import json

from planloop.loop import Run, with_analyses
from planloop.pictures import PICTURE_STYLE
from planloop.viewer.assets import asset, join_script
from planloop.viewer.data import Data
from planloop.viewer.runs import view_run

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · PlanLoop</title>
<link rel="icon" href="data:,">
<style>{styles}</style>
</head>
<body class="exported">
<main><noscript>This page needs JavaScript to show the run.</noscript></main>
<script type="application/json" id="run">{run}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def export_html(run: Run) -> str:
    """The page may run its own script and styles, and can neither load nor send anything."""
    view: Data = view_run(with_analyses(run)) | {"live": False, "pending": None}
    script, styles = join_script("stepper/hosts/file.js"), asset("stepper/stepper.css")
    policy = (
        f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(styles)}'; "
        f"style-src-attr 'unsafe-hashes' '{_digest(PICTURE_STYLE)}'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    # With no "<" in it, nothing in the data can end its element.
    data = json.dumps(view, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    title = html.escape(view["title"]).encode("ascii", "xmlcharrefreplace").decode()
    return _PAGE.format(policy=policy, title=title, styles=styles, run=data, script=script)


def notebook_html(run: Run) -> str:
    """The exported page in a frame, for a notebook's cell. Its script can reach nothing of the notebook."""
    return (
        f'<iframe srcdoc="{html.escape(export_html(run))}" title="PlanLoop" sandbox="allow-scripts allow-downloads" '
        'allow="fullscreen; clipboard-write" style="width: 100%; height: 640px; border: 0"></iframe>'
    )


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
