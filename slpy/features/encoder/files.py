"""Finding an encoder's files, in a folder or on Hugging Face. Only data is ever fetched."""

import json
import os
from pathlib import Path
from typing import Any

from huggingface_hub import errors, hf_hub_download, snapshot_download, try_to_load_from_cache
from transformers import AutoConfig
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from slpy.base.errors import RunError, UsageError
from slpy.base.messages import note
from slpy.features.encoder.network import quietly

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
_FILES = [
    *_WEIGHTS,
    *("model-*.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"),
    *("special_tokens_map.json", "added_tokens.json", "vocab.txt", "vocab.json", "merges.txt"),
    *("sentencepiece.bpe.model", "spiece.model", "spm.model"),
]
# With these, and its private keys, a configuration could name code to run or a pickle to load.
_UNSAFE_KEYS = ("auto_map", "quantization_config", "transformers_weights")


def find_config(name: str, revision: str | None) -> tuple[Any, str | None]:
    """The encoder's configuration and revision, without fetching its weights."""
    if os.path.isabs(name):
        if not os.path.isdir(name):
            raise UsageError(f"{name}: there is no such folder, so no encoder in it")
        return _read_config(name, Path(name, "config.json")), None
    path = _fetch(hf_hub_download, name, filename="config.json", revision=revision)
    return _read_config(name, path), path.parent.name


def find_folder(name: str, revision: str | None) -> Path:
    """Where the weights and the tokeniser are. A revision that is cached needs no network."""
    folder = Path(name)
    if revision is not None:
        if not any(try_to_load_from_cache(name, file, revision=revision) for file in _WEIGHTS):
            note(f"downloading {name} from Hugging Face")
        folder = _fetch(snapshot_download, name, revision=revision, allow_patterns=_FILES)
    if not any((folder / file).exists() for file in _WEIGHTS):
        raise UsageError(
            f"{name}: the encoder has no model.safetensors, and slpy loads no pickle; convert it"
            " with transformers' save_pretrained"
        )
    if (folder / "adapter_config.json").exists():
        raise UsageError(f"{name}: this holds an adapter; merge it into its encoder first")
    return folder


def stamp(name: str) -> object:
    """It changes when a folder's files do."""
    files = sorted(Path(name).iterdir()) if os.path.isabs(name) else []
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]


def _fetch(download: Any, name: str, **which: Any) -> Path:
    try:
        with quietly():
            return Path(download(name, **which))
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        raise _unknown(name, error) from error
    except Exception as error:  # the client's errors differ with its version and its HTTP library
        if isinstance(error.__cause__, errors.HfHubHTTPError):
            raise _unknown(name, error.__cause__) from error
        if isinstance(error, OSError) and error.errno and error.filename:
            raise RunError(
                f"{error.filename}: cannot store the encoder: {error.strerror}"
            ) from error
        raise RunError(
            f"{name}: the encoder is not on this machine, and Hugging Face cannot be reached;"
            " connect, or name a folder that holds it"
        ) from error


def _unknown(name: str, error: Exception) -> Exception:
    status = getattr(getattr(error, "response", None), "status_code", 404)
    if status == 429 or status >= 500:
        return RunError(f"{name}: Hugging Face answered with error {status}; try again later")
    return UsageError(
        f"{name}: no folder has this name, nor any encoder that Hugging Face lets you read; a"
        " name looks like google-bert/bert-base-cased"
    )


def _read_config(name: str, path: Path) -> Any:
    try:
        given = json.loads(path.read_bytes())
        kind = given["model_type"]
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise UsageError(f"{name}: this is no encoder; it has no readable config.json") from error
    if str(kind) in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        try:
            config = AutoConfig.for_model(**{k: v for k, v in given.items() if _is_safe(k)})
            range(config.num_hidden_layers)
        except Exception as error:  # each kind of model has its own checks
            raise UsageError(f"{name}: the encoder's config.json is not valid") from error
        if not config.is_encoder_decoder:
            return config
    raise UsageError(
        f"{name}: this is a {kind} model, not a BERT-like encoder that transformers has built in"
    )


def _is_safe(key: str) -> bool:
    return not (key in _UNSAFE_KEYS or key.startswith("_") or "implementation" in key)
