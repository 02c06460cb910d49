"""Usage: on_terminal.py FIFO COMMAND...

Runs a command on a terminal, and writes an empty linker script to the FIFO once the command has shown a line."""

import contextlib
import os
import pty
import select
import subprocess
import sys
from pathlib import Path

PATIENCE = 120

ours, theirs = pty.openpty()
with subprocess.Popen(sys.argv[2:], stdout=theirs, stderr=theirs) as command:
    os.close(theirs)
    select.select([ours], [], [], PATIENCE)
    Path(sys.argv[1]).write_text("/* nothing */\n")
    # Linux ends a terminal's output with an error.
    with contextlib.suppress(OSError):
        while text := os.read(ours, 4096):
            sys.stdout.buffer.write(text)
sys.exit(command.returncode)
