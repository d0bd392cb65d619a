"""From an encoder's name to a corpus's vectors. PyTorch is imported only when one must run."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING

from slpy.base.arrays import Offsets
from slpy.base.errors import ModelError, UsageError
from slpy.base.paths import FilePath
from slpy.base.wording import flag
from slpy.data.column import Column
from slpy.data.embeddings import Embeddings, Encoder

if TYPE_CHECKING:
    from slpy.features.encoder.network import Network

# So many encoders stay in memory: those that were last used.
_KEPT = 2
_loaded: dict[Encoder, "Network"] = {}
_loading = Lock()


def find_encoder(name: FilePath, layer: int | None = None, for_documents: bool = False) -> Encoder:
    """Load an encoder, from a folder or else from Hugging Face.

    By default words are read two thirds of the way up, and documents at the top.
    """
    _require_extra(flag("encoder"))
    from slpy.features.encoder.files import find_config

    name = _full_name(name)
    config, revision = find_config(name, None)
    depth = config.num_hidden_layers
    if layer is None:
        layer = depth if for_documents else round(depth * 2 / 3)
    if not 0 <= layer <= depth:
        raise UsageError(f"{flag('encoder_layer')} must be from 0 to {depth} for {name}")
    return _load(name, revision, layer)[0]


def network_of(encoder: Encoder, place: FilePath | None = None) -> "Network":
    """The very encoder that a model was trained with. `place` says where it is now."""
    name = encoder.name if place is None else _full_name(place)
    with _loading:
        if place is None and encoder in _loaded:
            return _keep(encoder, _loaded[encoder])
    _require_extra(f"this model reads the encoder {encoder.name}, and so")
    if place is None and os.path.isabs(name) and not os.path.isdir(name):
        raise UsageError(
            f"{name}: the model's encoder is no longer here; say where it is with {flag('encoder')}"
        )
    from slpy.features.encoder.files import find_config

    config, revision = find_config(name, encoder.revision if name == encoder.name else None)
    if config.num_hidden_layers >= encoder.layer:
        found, network = _load(name, revision, encoder.layer)
        if found.is_same(encoder):
            with _loading:
                return _keep(encoder, network)
    raise ModelError(
        f"{name}: this is not the encoder that the model was trained with, {encoder}; its weights"
        " or its vocabulary differ"
    )


def embeddings_of(
    text: Column, offsets: Offsets, encoder: Encoder, threads: int, advance: Callable[[int], object]
) -> Embeddings:
    """A vector for each row. `advance` is told how many more are done."""
    network = network_of(encoder)
    from slpy.features.encoder.batches import encode_rows

    return Embeddings(encode_rows(network, text, offsets, threads, advance), encoder, text, True)


def _load(name: str, revision: str | None, layer: int) -> tuple[Encoder, "Network"]:
    from slpy.features.encoder.files import find_config, find_folder, stamp
    from slpy.features.encoder.network import Network

    source = name, revision, layer, stamp(name)
    with _loading:
        network = next((each for each in _loaded.values() if each.source == source), None)
        if network is None:
            config, _ = find_config(name, revision)
            network = Network(name, find_folder(name, revision), config, layer)
            network.source = source
        encoder = Encoder(name, revision, layer, network.dimensions, network.fingerprint)
        return encoder, _keep(encoder, network)


def _keep(encoder: Encoder, network: "Network") -> "Network":
    _loaded.pop(encoder, None)
    _loaded[encoder] = network
    while len({*_loaded.values()}) > _KEPT:
        del _loaded[next(iter(_loaded))]
    return network


def _full_name(name: FilePath) -> str:
    """A folder's is its absolute path."""
    text = os.fspath(name)
    is_path = not isinstance(name, str) or text.startswith((".", "/", "~")) or os.path.isdir(text)
    return os.path.abspath(os.path.expanduser(text)) if is_path else text


def _require_extra(what: str) -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise UsageError(f"{what} needs PyTorch and transformers: pip install 'slpy[encoder]'")
