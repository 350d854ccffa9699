"""What the commands share of the terminal: exit statuses, safe text, Ctrl-C and the progress bar."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from threading import Event

from skyaid.errors import SettingsError

COMPLETE, OUR_FAULT, BAD_INPUT, PARTIAL = 0, 1, 2, 3


def printable(text: str) -> str:
    """A file's name may hold a line break or an escape sequence."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


@contextmanager
def stop_on_signal() -> Iterator[Event]:
    """The first Ctrl-C asks for an orderly stop. A second ends the process at once."""
    stop = Event()

    def on_signal(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    earlier = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, ProgressColumn

    console = Console(stderr=True)
    columns: tuple[ProgressColumn | str, ...] = (*Progress.get_default_columns(), "left", MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def show(phase: str, done: int, total: int) -> None:
            if phase != bar.tasks[0].description:
                bar.reset(task, description=phase, total=total)
            bar.update(task, completed=done)

        yield show


@contextmanager
def needing(extra: str, *modules: str) -> Iterator[None]:
    """For imports that only an extra of the package satisfies. `modules` are those that another process will need."""
    try:
        for name in modules:
            if find_spec(name) is None:
                raise ImportError(name=name)
        yield
    except ImportError as error:
        raise SettingsError(f"this needs {error.name}. In skyaid's folder, run: pip install '.[{extra}]'") from error
