"""Messages for the user. A refusal is a fault that they can mend, and has no traceback."""

import difflib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class Refusal(Exception):
    """Names the file or setting at fault, and the remedy, in a line or two."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> Refusal:
    """The refusal for a misspelt name, with the nearest valid one."""
    by_lower = {option.lower(): option for option in valid}
    nearest = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=0)[0]
    listed = f" The choices are {', '.join(by_lower.values())}." if len(by_lower) <= 10 else ""
    return Refusal(f"Unknown {kind} {name!r}. Did you mean {by_lower[nearest]}?{listed}")


def learned_zone(model: object, head: str) -> Refusal:
    return Refusal(
        f"{model} has a {head} head, which learned its zone into its weights and cannot count "
        "another. Train on the new zone, or with --config fast for any zone."
    )


def command(name: str) -> str:
    """How the user runs another of our commands, judging by how they ran this one."""
    script = Path(sys.argv[0])
    if script.suffix != ".py":
        return f"gapcount {name}"
    return f"python {script.with_stem('gap_trainer' if name == 'train' else name)}"


def say(message: str) -> None:
    """To standard error, above any progress bar."""
    from tqdm import tqdm

    tqdm.write(message, file=sys.stderr)


def brief(error: BaseException) -> str:
    """The first line of a library's error."""
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


@contextmanager
def refusals_exit() -> Iterator[None]:
    """Around a script: turn refusals, file faults and Ctrl-C into a message and a non-zero exit."""
    try:
        yield
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
    except (MemoryError, RuntimeError) as error:  # PyTorch raises the second
        if isinstance(error, RuntimeError) and not re.search(
            "(allocate|out of) memory", str(error)
        ):
            raise
        sys.exit("error: out of memory. Use smaller frames or batches, or a machine with more.")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
