"""The command line and the log that the peers' programs share. It imports little, to start fast."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

Action = Callable[[Namespace], None]


def main(*actions: Action) -> None:
    by_name = {action.__name__: action for action in actions}
    parser = ArgumentParser()
    parser.add_argument("--features")
    parser.add_argument("action", choices=by_name)
    parser.add_argument("file")
    parser.add_argument("-m", dest="model")
    parser.add_argument("-o", dest="output")
    for flag in "--log", "--dev", "--costs", "--epochs", "--parser":
        parser.add_argument(flag)
    arguments = parser.parse_args()
    by_name[arguments.action](arguments)


def log(path: str, **entry: float) -> None:
    with open(path, "a") as file:
        print(json.dumps(entry), file=file)


@contextmanager
def training_call(log_path: str) -> Iterator[None]:
    """Logs the time of the peer's own work, without reading or features."""
    started = perf_counter()
    yield
    log(log_path, seconds=perf_counter() - started)
