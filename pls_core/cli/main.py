"""The entry point: it runs a command, and turns failures into messages and exit codes."""

import argparse
import atexit
import gc
import importlib
import json
import math
import os
import sys
import warnings
from collections.abc import Sequence

from .. import __version__
from ..core.text import escape_control_characters
from .common import UsageError, error_message

# Each is a module here, with `add_arguments` and `run`.
COMMANDS = {
    "fit": (
        "Fit and validate a model of a table. It says what error to expect, whether that beats "
        "chance, and which samples to check. With no --target it explores by PCA. With no TABLE it "
        "uses synthetic spectra."
    ),
    "predict": (
        "Predict the samples in a table. Each gets a CSV row, with its name, the prediction, an "
        "interval or probabilities, and outlier flags. Columns are matched by name or by axis."
    ),
    "check": (
        "Check a saved model against new samples. It says whether to do nothing, to correct the "
        "model, or to calibrate again. With no reference values it checks the measurements alone."
    ),
    "export": (
        "Write a saved model's coefficients as CSV. They apply to the variables as measured, so "
        "the model and its steps must be linear."
    ),
    "reproduce": (
        'Run the experiment of Baek\'s "Face recognition by PLS". It counts the leave-one-out '
        "errors of LDA and QDA on PCA and PLS scores. With no DIR it uses drawn faces."
    ),
    "enrol": (
        "Learn the people in a folder and save a model, or add and remove people in a saved one. "
        "One image each is enough."
    ),
    "identify": (
        "Name the face in each image, or call it a stranger. An image that cannot be read is "
        "reported, the others are still identified, and the exit code is 1."
    ),
    "evaluate": (
        "Measure how often identify is right, is wrong, turns a person away, and names a stranger. "
        "Images, and then whole people, are left out of the enrolment in turn. Copies of one "
        "photograph are left out together. Or give --test and --strangers, for other photographs."
    ),
}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_EXIT_CODES = (
    "exit codes: 0 done; 1 a file or the data could not be used; 2 wrong arguments; "
    "3 the model failed its check; 130 interrupted"
)


def parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """Build the argument parser, with full options only for the commands named in `words`.

    The other commands are not imported, so that --help is quick.
    """
    about = (
        "Partial least squares: validated models of spectra and other tables "
        "(fit, predict, check), and face recognition (the other commands)."
    )
    top_level = argparse.ArgumentParser(prog="pls-core", description=about, epilog=_EXIT_CODES)
    top_level.add_argument("--version", action="version", version=__version__)
    commands = top_level.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, about in COMMANDS.items():
        aliases = ["enroll"] if name == "enrol" else []
        command = commands.add_parser(
            name, aliases=aliases, help=about.split(". ")[0], description=about, epilog=_EXIT_CODES
        )
        if {name, *aliases}.isdisjoint(words):
            continue
        module = importlib.import_module(f".{name}", __package__)
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print JSON instead of text")
        command.set_defaults(run=module.run, refuse=command.error)
    return top_level


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, print its output, and return the exit code."""
    words = sys.argv[1:] if argv is None else argv
    if argv is None:
        _spare_garbage_collection()
    arguments = parser(words).parse_args(words)
    try:
        if getattr(arguments, "report", None):
            from ..plots.canvas import require_matplotlib

            require_matplotlib("--report")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            output = arguments.run(arguments)
        for note in output.notes:
            print(escape_control_characters(note), file=sys.stderr)
        notes = list(dict.fromkeys(str(warning.message) for warning in caught))
        for note in notes:
            _print_message(f"warning: {note}")
        for failure in output.failures:
            _print_message(f"error: {failure}")
        data = {**output.data, "warnings": notes}
        shown = json.dumps(_replace_non_finite(data), indent=2) if arguments.json else output.text
        _print_output(shown, output.is_csv)
        return 1 if output.failures else output.exit_code
    except UsageError as error:
        return int(arguments.refuse(str(error)))
    except KeyboardInterrupt:
        _print_message("interrupted")
        return 130
    except BrokenPipeError:  # the reader has left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError, ImportError, MemoryError) as error:
        _print_message(f"error: {error_message(error)}")
        return 1


def _spare_garbage_collection() -> None:
    """Collect garbage less often, and not on exit: searching the imports is a tenth of a run."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _print_output(text: str, is_csv: bool) -> None:
    """Print text, escaping what the console cannot show. Redirected CSV is always UTF-8."""
    if is_csv and hasattr(sys.stdout, "buffer") and not sys.stdout.isatty():
        sys.stdout.flush()
        sys.stdout.buffer.write(f"{text}\n".encode("utf-8", "backslashreplace"))
        sys.stdout.buffer.flush()
    else:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _replace_non_finite(value: object) -> object:
    """Return nested data with None in place of NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _replace_non_finite(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_replace_non_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _print_message(message: str) -> None:
    """Print a warning or an error to stderr, with Python arguments reworded as flags."""
    # The library's remedies are written for Python.
    message = message.replace("false_accept=None", "--false-accept none")
    message = message.replace("false_accept=", "--false-accept ")
    print(f"pls-core: {escape_control_characters(message)}", file=sys.stderr)
