"""Typing in an interactive bash."""

import os
import pty
import re
import shlex
import subprocess

from harness import ENVIRONMENT


def press_tab(typed, script, env, directory):
    """The line after typing this and Tab, in a bash that has read the script."""
    # Ctrl-T prints the line as it stands, and leaves.
    setup = f"""source {shlex.quote(str(script))}
        bind -x '"\\C-t": echo "<<$READLINE_LINE>>"; exit'\n"""
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal, "rb") as stdin:
        keys.write(f"{setup}{typed}\t\x14".encode())
        done = subprocess.run(
            ["bash", "--norc", "-i"],
            env=os.environ | ENVIRONMENT | {"HISTFILE": "", "INPUTRC": os.devnull} | env,
            cwd=directory,
            stdin=stdin,
            capture_output=True,
            text=True,
            start_new_session=True,
            timeout=120,
        )
    line = re.search(r"<<(.*)>>", done.stdout)
    assert line, done.stderr
    return line[1]
