"""The error of an untrained estimator. Importing this imports scikit-learn."""

from sklearn import exceptions

from slpy.base.errors import ModelError


class NotFittedError(ModelError, exceptions.NotFittedError):  # type: ignore[misc]
    """Handlers that were written for either library catch it."""
