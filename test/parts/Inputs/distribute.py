#!/usr/bin/env python3
"""A distributor for lld's --thinlto-distributor. Its own arguments go to GNU parallel."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

*options, description = sys.argv[1:]
link = json.loads(Path(description).read_text())
commands = "".join(shlex.join(link["common"]["args"] + job["args"]) + "\0" for job in link["jobs"])
sys.exit(subprocess.run(["parallel", "--null", "--halt", "now,fail=1", *options], input=commands.encode()).returncode)
