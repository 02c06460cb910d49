"""Usage: browse.py PAGE.html STEPS.js

Opens a report in headless Chromium, runs the steps in it, and prints what they say. An error in the page fails."""

import html
import re
import subprocess
import sys
import tempfile
from pathlib import Path

helpers = Path(__file__).with_name("helpers.js").read_text()
page, steps = (Path(path).read_text() for path in sys.argv[1:])
start, _, end = page.replace("<head>", f"<head><meta charset=utf-8><script>{helpers}</script>", 1).rpartition("</body>")
with tempfile.TemporaryDirectory() as folder:
    copy = Path(folder, "page.html")
    copy.write_text(f"{start}<script>{steps}</script><script>finish()</script></body>{end}")
    # The tests may run as root, for whom Chromium has no sandbox.
    options = ["--no-sandbox", "--disable-gpu", f"--user-data-dir={folder}", "--window-size=1400,850"]
    options += ["--log-level=3", "--dump-dom"]
    document = subprocess.check_output(["chromium-headless-shell", *options, copy.as_uri()], text=True)
said = html.unescape(re.findall("<pre>(.*)</pre>", document, re.DOTALL)[0])
print(said)
sys.exit("ERROR" in said)
