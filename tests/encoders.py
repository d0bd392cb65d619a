"""A tiny BERT with random weights, so that tests of encoders need no download."""

import string

import pytest

WINDOW = 28
_PIECES = [*string.ascii_letters, *string.digits, *string.punctuation]


def require_extra():
    return pytest.importorskip("torch"), pytest.importorskip("transformers")


def tiny_bert(folder, seed=0):
    """Its pieces are single characters, and a few words."""
    torch, transformers = require_extra()
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = [*specials, *_PIECES, *(f"##{piece}" for piece in _PIECES), "the", "dog", "and", "of"]
    vocabulary = {piece: k for k, piece in enumerate(pieces)}
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=12,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=WINDOW + 4,
        initializer_range=0.3,
    )
    torch.manual_seed(seed)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder
