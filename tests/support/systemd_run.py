"""A stand-in for `systemd-run`, as systemd-run(1) and systemd.exec(5) describe it.

The command starts in `/` unless a folder is named, and with nothing of the caller's environment.
Of two environment files, the later wins. It does not change the user.
"""

import argparse
import os
from pathlib import Path

parser = argparse.ArgumentParser()
for flag in ("--quiet", "--pipe", "--wait", "--collect"):
    parser.add_argument(flag, action="store_true", required=True)
parser.add_argument("--uid", required=True)
parser.add_argument("--working-directory", default="/")
parser.add_argument("--property", action="append", default=[])
parser.add_argument("command", nargs=argparse.REMAINDER)
given = parser.parse_args()

environment = {"PATH": os.defpath}
for name, value in (each.split("=", 1) for each in given.property):
    if name == "EnvironmentFile":
        environment.update(line.split("=", 1) for line in Path(value).read_text().splitlines())
os.chdir(given.working_directory)
os.execve(given.command[0], given.command, environment)
