"""Distilling a multilingual sentence encoder into a vector for each common word."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np
import torch
import wordfreq

from occam_crawler.verdict.meaning import words_in
from training.saving import as_lines

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS_BY_LANGUAGE = {
    "en": 14_000,
    **dict.fromkeys(("de", "fr", "es", "it", "pt", "ru", "ja", "zh"), 6000),
    **dict.fromkeys(("nl", "pl", "tr", "ko", "ar", "uk", "cs", "sv", "id"), 3500),
    **dict.fromkeys(("vi", "hi", "fa", "he", "ro", "hu", "el", "da", "nb", "fi"), 2500),
}
_THAI_WORDS = 3000
_DIMENSIONS = 112
_LEVELS = 7
"""A vector's numbers are whole, from minus this to plus this."""
_BATCH = 512


def distil(texts: Iterable[str]) -> dict[str, Any]:
    """The words of `texts` get a vector too, however rare they are."""
    from transformers import AutoTokenizer  # Only this step needs it.

    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    common = (w for code, n in WORDS_BY_LANGUAGE.items() for w in wordfreq.top_n_list(code, n))
    # wordfreq has no Thai. The teacher's own pieces are words in a script without spaces.
    pieces = sorted(tokenizer.get_vocab(), key=tokenizer.get_vocab().get)
    thai = [piece.lstrip("▁") for piece in pieces if re.search("[\u0e00-\u0e7f]", piece)]
    spaced = (word for text in texts for word in words_in(text) if max(word) < "\u0e00")
    given = (*common, *thai[:_THAI_WORDS], *'.?!":|=(%$€£', *spaced)
    words = sorted({word for each in given for word in words_in(each)})
    vectors = _encode(tokenizer(words)["input_ids"])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    spread, axes = np.linalg.eigh(vectors.T @ vectors)
    # Half whitened: the first axes tell function words from others, and would drown the rest.
    vectors = vectors @ (axes / spread**0.25)[:, -_DIMENSIONS:]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    scale = 0.4
    whole = (vectors * _DIMENSIONS**0.5 / scale).round().clip(-_LEVELS, _LEVELS)
    return {
        "words": as_lines(["", *words]),
        "vectors": np.vstack([whole[:1] * 0, whole]).astype(np.int8),
        "scale": np.float32(scale),
    }


def _encode(tokens: list[list[int]]) -> Any:
    from transformers import AutoModel

    teacher = AutoModel.from_pretrained(TEACHER).eval()
    vectors = np.zeros((len(tokens), teacher.config.hidden_size), np.float32)
    by_length = sorted(range(len(tokens)), key=lambda number: len(tokens[number]))
    with torch.inference_mode():
        for _, group in groupby(by_length, lambda number: len(tokens[number])):
            for batch in torch.tensor(list(group)).split(_BATCH):
                given = torch.tensor([tokens[number] for number in batch])
                vectors[batch.numpy()] = teacher(given).last_hidden_state.mean(1).numpy()
    return vectors
