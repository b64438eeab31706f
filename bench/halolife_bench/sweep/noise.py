"""Runs one rank as a noisy worker: noise.py SHARE PAUSE_SECONDS COMMAND...

It stops its own child for the pause at random moments, as an operating system or a neighbour on
the node would, for that share of the time. It runs between the launcher and the rank, so it works
on any node. It is run as a script, and so imports nothing of the package. Queued job scripts
name it by its path, so it can't move.
"""

import contextlib
import random
import signal
import subprocess
import sys


def main(share: float, pause: float, command: list[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    mean_gap = pause * (1 - share) / share
    with subprocess.Popen(command, close_fds=False) as rank:  # MPICH hands down a descriptor
        try:
            while rank.poll() is None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    rank.wait(min(random.expovariate(1 / mean_gap), 10 * mean_gap))
                rank.send_signal(signal.SIGSTOP)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    rank.wait(pause)
                rank.send_signal(signal.SIGCONT)
        except KeyboardInterrupt:
            rank.kill()
    return rank.returncode if rank.returncode >= 0 else 128 - rank.returncode


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), float(sys.argv[2]), sys.argv[3:]))
