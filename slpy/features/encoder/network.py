"""An encoder in memory: its tokeniser, and its layers up to the one that is read.

It runs in float32. In 8 bits it would be twice as fast, but less accurate, and the rounding would
blow the last-bit differences between CPUs up into different answers.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import logging as hub_logging
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from slpy.base.arrays import Floats
from slpy.base.errors import UsageError

# Attention costs the square of this, so a longer window is not used even where there is one.
_LONGEST_WINDOW = 512
# How this is split shows what the vocabulary does not: whether case and accents are kept.
_PROBE = "Été, don't 東京 12.5"


class Network:
    """Turns text into pieces, and pieces into vectors. Any number of threads may call it."""

    # What it was loaded from, by which to find it again.
    source: object = None

    def __init__(self, name: str, folder: Path, config: Any, layer: int) -> None:
        config.num_hidden_layers = layer
        with one_thread():
            tokeniser, self._model = _load(name, folder, config)
            self._tokeniser = tokeniser.backend_tokenizer
            self._tokeniser.no_truncation()
            self._tokeniser.no_padding()
            self._tokeniser.encode_special_tokens = True  # "[SEP]" in a text is text
            self._unknown = tokeniser.unk_token_id or 0
            framed = self._tokeniser.encode("a")
            inside = np.flatnonzero(np.equal(framed.special_tokens_mask, 0))
            self._before, self._after = framed.ids[: inside[0]], framed.ids[inside[-1] + 1 :]
            # RoBERTa and its kin keep two positions for themselves.
            positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW) - 2
            frame = len(self._before) + len(self._after)
            # The most pieces that `run` takes in a row.
            self.window: int = min(positions, _LONGEST_WINDOW - 2) - frame
            self.fingerprint = self._fingerprint(config)
            try:
                self.dimensions: int = self.run(np.array([[self._unknown] * 2])).shape[2]
            except Exception as error:  # some kinds need further inputs, or more layers
                raise UsageError(
                    f"{name}: the encoder cannot be run up to layer {layer}"
                ) from error

    def pieces(self, text: str) -> list[int]:
        """At least one. The space shows a RoBERTa-style tokeniser that a word starts here."""
        return self._tokeniser.encode(" " + text, add_special_tokens=False).ids or [self._unknown]

    def run(self, pieces: NDArray[np.integer]) -> Floats:
        """From [sentence, piece] to [sentence, piece, dimension]."""
        before, after = (np.tile(ids, (len(pieces), 1)) for ids in (self._before, self._after))
        framed = torch.from_numpy(np.hstack([before, pieces, after]).astype(np.int64))
        with torch.inference_mode():
            vectors: Floats = self._model(input_ids=framed, return_dict=True)[0].numpy()
        return vectors[:, len(self._before) :][:, : pieces.shape[1]]

    def _fingerprint(self, config: Any) -> str:
        """It goes by contents, not by files or names, so a copy that was saved again matches."""
        weights = [
            hashlib.sha256(tensor.detach().contiguous().numpy()).hexdigest()
            for name, tensor in self._model.named_parameters()
            if not _is_unused(name)
        ]
        vocabulary = sorted(self._tokeniser.get_vocab().items())
        splitting = self.pieces(_PROBE), self._before, self._after, self.window
        shape = getattr(config, "num_attention_heads", None)
        facts = json.dumps([sorted(weights), vocabulary, splitting, shape])
        return hashlib.sha256(facts.encode()).hexdigest()[:16]


@contextmanager
def one_thread() -> Iterator[None]:
    """Keeps PyTorch from starting OpenMP's threads, for which a forked process would wait."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _load(name: str, folder: Path, config: Any) -> tuple[Any, Any]:
    safely = {"config": config, "local_files_only": True, "trust_remote_code": False}
    try:
        with quietly():
            tokeniser = AutoTokenizer.from_pretrained(folder, **safely)
            model, report = AutoModel.from_pretrained(
                folder,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
                **safely,
            )
    except Exception as error:  # each library has its own, and a damaged file can raise any
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(f"{name}: the encoder cannot be loaded: {cause}") from error
    # In both cases transformers would go on: with random weights, or with every word unknown.
    if missing := sorted(key for key in report["missing_keys"] if not _is_unused(key)):
        raise UsageError(f"{name}: the encoder's weights are incomplete; {missing[0]} is missing")
    if not tokeniser.is_fast or len(tokeniser) <= len(tokeniser.all_special_ids):
        raise UsageError(f"{name}: the encoder has no tokenizer.json, nor a vocabulary to make one")
    if len(tokeniser) > model.get_input_embeddings().num_embeddings:
        raise UsageError(f"{name}: the encoder's tokeniser does not belong to its weights")
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return tokeniser, model.eval()


def _is_unused(weight: str) -> bool:
    return weight.startswith("pooler.")


@contextmanager
def quietly() -> Iterator[None]:
    """The libraries would list the layers that are left out, log each retry, and draw bars."""
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    hub_verbosity = hub_logging.get_verbosity()
    hub_logging.set_verbosity(logging.CRITICAL)
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        hub_logging.set_verbosity(hub_verbosity)
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()
