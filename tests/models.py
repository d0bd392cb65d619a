"""Short ways to read, train and score below the estimators, by a task's name."""

from dataclasses import replace

import slpy
from slpy.api.corpora import read_options
from slpy.learn.settings import Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.registry import TASKS
from slpy.tasks.training import Recipe


def reading(task, format=None, **options):
    """The task "convert" takes any format."""
    base = read_options(None) if task == "convert" else read_options(task)
    usual = {"labelled": None} if task == "convert" else {}
    return replace(base, format=format, **usual | options)


def train(task, corpus, dev=None, init=None, settings=None, trainer=None, **options):
    recipe = Recipe(TASKS[task], Settings(**settings or {}), TASKS[task].options(**options), init)
    return recipe.train_with(TrainingData(corpus, dev), trainer or Trainer(recipe.settings))


def evaluate(model, gold, **options):
    return slpy.evaluate(gold, model=estimator(model), **options)


def compare(task, gold, predicted, **options):
    return slpy.evaluate(gold, predicted, task=task, **options)


def estimator(model):
    return getattr(slpy, TASKS[model.task].estimator)._holding(model)
