"""Start the command line, and turn its failures into one line each."""

import io
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from sklearn_lsa.extras import import_extra


def main(arguments: Sequence[str] | None = None) -> None:
    """Run ``sklearn-lsa`` on ``arguments``, by default those of the process."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show is no reason to fail.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Ending by an exception lets a file that is being written be removed.
    previous_handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app = import_extra("sklearn_lsa.cli.app", "cli").app
            app(arguments, prog_name="sklearn-lsa")
    except PermissionError as error:
        _fail(f"{str(error).rstrip('.')}. If it is open in a spreadsheet, close it.")
    except (ValueError, OSError, ModuleNotFoundError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("The memory ran out. Split the file, or close other programs.")
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def _fail(message: str) -> NoReturn:
    print(f"Error: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(1)
