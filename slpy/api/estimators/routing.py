"""scikit-learn's metadata routing, which imports scikit-learn only when it is used."""

import inspect
from typing import Any, Self

from slpy.base.errors import UsageError

_METHODS = ("fit", "predict", "score")
_DATA = ("X", "y", "Y")


class MetadataRouting:
    """Tells a pipeline or a search which of its keywords to pass on, such as `sample_weight`.

    A request is True, False, None (giving it is an error) or the name under which it is given.
    """

    # `sklearn.clone` copies the attribute of this name.
    _metadata_request: Any

    def set_fit_request(self, **requests: bool | str | None) -> Self:
        return self._request("fit", requests)

    def set_predict_request(self, **requests: bool | str | None) -> Self:
        return self._request("predict", requests)

    def set_score_request(self, **requests: bool | str | None) -> Self:
        return self._request("score", requests)

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        if hasattr(self, "_metadata_request"):
            return get_routing_for_object(self._metadata_request)
        routing = MetadataRequest(owner=type(self).__name__)
        for method in _METHODS:
            for name in self._metadata_of(method):
                getattr(routing, method).add_request(param=name, alias=None)
        return routing

    def _metadata_of(self, method: str) -> list[str]:
        names = inspect.signature(getattr(self, method)).parameters
        return [name for name in names if name not in _DATA]

    def _request(self, method: str, requests: dict[str, bool | str | None]) -> Self:
        from sklearn import get_config
        from sklearn.utils.metadata_routing import UNCHANGED

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(  # as scikit-learn's own estimators do
                "a request has no effect without sklearn.set_config(enable_metadata_routing=True)"
            )
        routing = self.get_metadata_routing()
        for name, alias in requests.items():
            if name not in self._metadata_of(method):
                raise UsageError(f"{type(self).__name__}.{method} takes no {name!r}")
            if alias is not UNCHANGED:
                getattr(routing, method).add_request(param=name, alias=alias)
        self._metadata_request = routing
        return self
