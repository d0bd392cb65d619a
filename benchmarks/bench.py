"""What a section works with: the corpora, and one way to train, run and score any tool."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.processes import BYTES_PER_MB, Run
from benchmarks.runner import Command, Runner, Runs, python


class Tool(NamedTuple):
    name: str
    # Whose `slpy TASK evaluate` scores it.
    task: str
    command: Command


def slpy(task: str) -> Tool:
    return Tool("slpy", task, python("-m", "slpy", task))


def peer(name: str, task: str, module: str, *arguments: str) -> Tool:
    return Tool(name, task, python("-m", f"benchmarks.peers.{module}", *arguments))


POS, SEQ, DEP, MULTICLASS = map(slpy, ("pos", "seq", "dep", "multiclass"))


class Split(NamedTuple):
    train: Path
    dev: Path
    test: Path


class Model(NamedTuple):
    """A model, and the command that trains it. Its file is there once that has run."""

    tool: Tool
    path: Path
    training: Command

    @property
    def megabytes(self) -> float:
        return self.path.stat().st_size / BYTES_PER_MB


def _model(tool: Tool, file: Path, flags: Iterable[object], path: Path) -> Model:
    arguments = ("train", file, *flags, "-m", path, "--log", "/dev/stdout")
    return Model(tool, path, (*tool.command, *map(str, arguments)))


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    output: Path
    full: bool
    runner: Runner
    # Where the peers' dearest models are kept from one run to the next.
    cache: Path | None = None

    @property
    def careful_runs(self) -> int:
        """For the longer commands whose ratio is a headline, or is near its target."""
        return 3 if self.full else 1

    @property
    def ewt(self) -> Split:
        return self.treebank("ewt")

    def treebank(self, folder: str) -> Split:
        return Split(*(self.data / folder / f"{part}.conllu" for part in Split._fields))

    def model(self, tool: Tool, file: Path, *flags: object) -> Model:
        """The same arguments give the same model, which is how sections share their runs."""
        key = (*tool.command, str(file), *map(str, flags))
        return _model(tool, file, flags, self._file_for(key, ".model"))

    def kept(self, tool: Tool, file: Path, *flags: object) -> Model:
        """A peer's model, trained unless the cache has it. Its time is that training's CPU time."""
        key = (tool.name, sha256(file.read_bytes()).hexdigest(), *map(str, flags))
        path = (self.cache or self.scratch) / self._file_for(key, ".model").name
        model = _model(tool, file, flags, path)
        if not (record := path.with_suffix(".json")).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            before, run = os.times(), self.trained(model)[0]
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
            record.write_text(json.dumps(run._replace(seconds=seconds)))
        self.runner.recall(model.training, Run(*json.loads(record.read_text())))
        return model

    def time_training(self, *models: Model, runs: int = 1) -> list[Runs]:
        return self.runner.time(*(model.training for model in models), runs=runs)

    def trained(self, model: Model) -> Runs:
        return self.runner.once(model.training)

    def prediction(self, model: Model, file: Path, *flags: str, to: object = os.devnull) -> Command:
        """The command that predicts. The model is trained first, if need be."""
        self.trained(model)
        arguments = ("predict", file, "-m", model.path, *flags, "-o", to)
        return (*model.tool.command, *map(str, arguments))

    def predicted(self, model: Model, file: Path) -> Path:
        path = self._file_for((str(model.path), str(file)), ".predicted")
        self.runner.once(self.prediction(model, file, to=path))
        return path

    def scores(self, model: Model, gold: Path, *flags: object) -> dict[str, Any]:
        return self.evaluate(model.tool.task, gold, self.predicted(model, gold), *flags)

    def evaluate(self, task: str, gold: Path, predicted: Path, *flags: object) -> dict[str, Any]:
        """Every tool's output goes through this one scorer."""
        return self.ask(task, "evaluate", gold, predicted, *flags)

    def ask(self, *arguments: object) -> dict[str, Any]:
        runs = self.runner.once(python("-m", "slpy", *arguments, "--json"))
        return dict(json.loads(runs[0].stdout))

    def written(self, *arguments: object) -> Path:
        """The file that `slpy ARGUMENTS... -o FILE` writes."""
        command = python("-m", "slpy", *arguments)
        path = self._file_for(command, ".conllu")
        self.runner.once((*command, "-o", str(path)))
        return path

    def _file_for(self, key: Iterable[str], suffix: str) -> Path:
        return self.scratch / (sha256("\0".join(key).encode()).hexdigest()[:10] + suffix)
