"""Pretrained models, loaded by name or from a folder. They need the `models` extra."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.errors import InputError
from app.evidence.extras import INSTALL_MODELS

_BATCH_SIZE = 32
# For a model that does not say how many tokens it can take.
_USUAL_TOKEN_LIMIT = 512


def load_tokenizer(name: str) -> Any:
    tokenizer = _load("AutoTokenizer", name)
    # Without its vocabulary file a tokenizer still loads, and reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"The model “{name}” cannot be loaded: it has no tokenizer files.")
    return tokenizer


def load_model(name: str, auto_class: str = "AutoModel") -> Any:
    """A model ready for inference. `auto_class` names one of the `Auto` classes of transformers."""
    return _load(auto_class, name, dtype="float32").eval()


def load_config(name: str) -> Any:
    return _load("AutoConfig", name)


def token_limit(tokenizer: Any, model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", _USUAL_TOKEN_LIMIT)
    return int(min(tokenizer.model_max_length, positions))


def _load(auto_class: str, name: str, **options: Any) -> Any:
    try:
        import torch  # noqa: F401
        import transformers
    except ImportError as error:
        raise InputError(
            f"The model “{name}” needs the `models` extra, which is not installed. "
            f"Run {INSTALL_MODELS}."
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    loader = getattr(transformers, auto_class)
    try:
        return loader.from_pretrained(name, trust_remote_code=False, **options)
    # The hub, the tokenizers and the weight readers each raise kinds of their own.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"The model “{name}” cannot be loaded: {cause}") from error


@dataclass(frozen=True)
class SentenceEncoder:
    tokenizer: Any
    model: Any

    def encode(
        self, texts: Sequence[str], progress: Callable[[float], None] = lambda share: None
    ) -> NDArray[np.float32]:
        """One vector of length 1 for each text: the mean over its tokens. Long texts are cut."""
        import torch

        vectors = np.zeros((len(texts), self.model.config.hidden_size), dtype=np.float32)
        # Texts of like length share a batch, so that little of the work is padding.
        by_length = np.argsort([len(text) for text in texts], kind="stable")
        for start in range(0, len(texts), _BATCH_SIZE):
            progress(start / len(texts))
            chosen = by_length[start : start + _BATCH_SIZE]
            batch = self.tokenizer(
                [texts[position] for position in chosen.tolist()],
                padding=True,
                truncation=True,
                max_length=token_limit(self.tokenizer, self.model),
                return_tensors="pt",
            )
            with torch.inference_mode():
                tokens = self.model(**batch).last_hidden_state
                summed = (tokens * batch["attention_mask"].unsqueeze(-1)).sum(dim=1)
                vectors[chosen] = torch.nn.functional.normalize(summed).numpy()
        return vectors


@lru_cache(maxsize=1)
def load_encoder(name: str) -> SentenceEncoder:
    tokenizer, model = load_tokenizer(name), load_model(name)
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return SentenceEncoder(tokenizer, model)
