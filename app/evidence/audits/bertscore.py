"""BERTScore (Zhang et al., ICLR 2020) on an encoder's last layer, with no weights or rescaling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy import torch

from app.evidence.pretrained import load_encoder, token_limit


@dataclass(frozen=True)
class Tokens:
    # A row of length 1 for each token.
    vectors: NDArray[np.float32]
    # The encoder's own markers may be matched, but are not scored.
    is_word: NDArray[np.bool_]


def embed(encoder_name: str, texts: Sequence[str]) -> Tokens:
    """The tokens of all these texts together. A long text is read in pieces, so none is cut."""
    # First, since it is what says how to get a missing extra.
    encoder = load_encoder(encoder_name)

    pieces = encoder.tokenizer(
        list(texts),
        truncation=True,
        max_length=token_limit(encoder.tokenizer, encoder.model),
        return_overflowing_tokens=True,
        return_special_tokens_mask=True,
    )
    with torch.inference_mode():
        states = [
            encoder.model(input_ids=torch.tensor([piece])).last_hidden_state[0]
            for piece in pieces["input_ids"]
        ]
        vectors = torch.nn.functional.normalize(torch.cat(states)).numpy()
    return Tokens(vectors, np.concatenate(pieces["special_tokens_mask"]) == 0)


def bertscore(candidate: Tokens, reference: Tokens) -> float:
    """The F1 of matching each token with the nearest one on the other side."""
    if not (candidate.is_word.any() and reference.is_word.any()):
        return 0.0
    cosines = candidate.vectors @ reference.vectors.T
    precision = cosines.max(axis=1)[candidate.is_word].mean()
    recall = cosines.max(axis=0)[reference.is_word].mean()
    return float(2 * precision * recall / (precision + recall))
