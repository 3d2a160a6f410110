"""The `dtree` command. It never loads Qt."""

import io
import json
import os
import sys

from engine.cli.arguments import build_parser
from engine.errors import UserError

MISTAKE, INTERRUPTED = 2, 130


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Windows would write a pipe in its code page
    arguments = build_parser().parse_args()
    from engine.cli import (  # after parsing, so that --help needn't wait for pandas
        commands,
        reports,
    )

    try:
        report = getattr(commands, arguments.command)(arguments)
        if report and arguments.json:
            print(json.dumps(report.facts(), ensure_ascii=False, allow_nan=False))
        elif report:
            sys.stdout.writelines(f"{line}\n" for line in report.lines)
        sys.stdout.flush()
    except UserError as error:
        print(f"dtree: {reports.with_flag(str(error), error.flag)}", file=sys.stderr)
        return MISTAKE
    except MemoryError:
        print("dtree: There is not enough memory for this.", file=sys.stderr)
        return MISTAKE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`; the flush at exit must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
