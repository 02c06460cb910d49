"""Usage: browse.py PAGE.html STEPS.js

Opens a report in headless Chromium, runs the steps in it, and prints what they say. An error in the page fails."""

import html
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HELPERS = """<script>
const said = [];
const say = (...words) => said.push(words.join(" "));
window.onerror = (message) => say("ERROR", message);
document.addEventListener("securitypolicyviolation", (event) => say("ERROR", "blocked", event.blockedURI));
const all = (selector) => [...document.querySelectorAll(selector)];
const show = (selector) => all(selector).forEach((each) => say(`${selector}:`, each.title || each.textContent));
const click = (selector, text) => all(selector).find((each) => (each.title || each.id).startsWith(text)).click();
function type(text) {
  document.getElementById("search").value = text;
  document.getElementById("search").dispatchEvent(new Event("input"));
}
</script>"""
FINISH = """<script>
document.documentElement.replaceChildren(Object.assign(document.createElement("pre"), {textContent: said.join("\\n")}));
</script>"""

page, steps = (Path(path).read_text() for path in sys.argv[1:])
start, _, end = page.replace("<head>", "<head><meta charset=utf-8>" + HELPERS, 1).rpartition("</body>")
with tempfile.TemporaryDirectory() as folder:
    copy = Path(folder, "page.html")
    copy.write_text(f"{start}<script>{steps}</script>{FINISH}</body>{end}")
    # The tests may run as root, for whom Chromium has no sandbox.
    options = ["--no-sandbox", "--disable-gpu", f"--user-data-dir={folder}", "--window-size=1400,850"]
    options += ["--log-level=3", "--dump-dom"]
    document = subprocess.check_output(["chromium-headless-shell", *options, copy.as_uri()], text=True)
said = html.unescape(re.findall("<pre>(.*)</pre>", document, re.DOTALL)[0])
print(said)
sys.exit("ERROR" in said)
