"""Training one of the networks that tell what a short text means."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
import wordfreq
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from occam_crawler.models import vocabulary
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.meaning import KINDS, MAX_TOKENS, log_odds, token_ids
from training.texts import WrittenText
from training.words import WORDS_BY_LANGUAGE

EPOCHS = 14
_NARROW, _PHRASES = 48, 96
_BATCH = 64
_NEIGHBOURS = 12
_NOISE, _DROPPED = 0.4, 0.08
_SWAPPED = (0.05, 0.2, 0.7)

Tokens = list[int]


class Trainer:
    """Each epoch has new texts, put together from written ones and the lines of honest pages."""

    def __init__(self, words: Mapping[str, Any], honest_lines: Sequence[str]) -> None:
        self._ids = vocabulary(words["words"])
        self._vectors = torch.from_numpy(words["vectors"] * words["scale"])
        self._neighbours = torch.arange(len(self._ids))[:, None].repeat(1, _NEIGHBOURS)
        self._lines = list(filter(None, map(self._tokens, honest_lines)))
        self._short_lines = [line for line in self._lines if len(line) <= 8]
        self._stop = self._tokens(".")
        self._common = [
            list(map(self._tokens, wordfreq.top_n_list(code, 2500))) for code in WORDS_BY_LANGUAGE
        ]
        self._by_rank = list(accumulate(1 / (rank + 8) for rank in range(2500)))

    def train(
        self, written: Sequence[WrittenText], pages: Sequence[tuple[str, Wall | None]], seed: int
    ) -> dict[str, Any]:
        torch.manual_seed(seed)
        chance, head = random.Random(seed), _new_head(self._vectors.shape[1])
        pools = defaultdict(list)
        for each in written:
            pools[each.kind, each.language].append(
                (self._tokens(each.title), self._tokens(each.text))
            )
        real = [(self._tokens(text), kind) for text, kind in pages]
        self._find_neighbours({n for pool in pools.values() for a, b in pool for n in a + b})
        optimiser = torch.optim.AdamW(head.values(), weight_decay=0.05)
        for epoch in range(EPOCHS):
            optimiser.param_groups[0]["lr"] = 4e-3 * (1 - epoch / EPOCHS)
            texts = [(t[:MAX_TOKENS], k) for t, k in self._compose(pools, real, chance) if t]
            texts.sort(key=lambda text: len(text[0]) * chance.uniform(0.7, 1.3))
            batches = [texts[n : n + _BATCH] for n in range(0, len(texts), _BATCH)]
            for batch in chance.sample(batches, len(batches)):
                optimiser.zero_grad()
                self._loss(head, batch).backward()
                optimiser.step()
        return {name: tensor.detach().numpy() for name, tensor in head.items()}

    def _tokens(self, text: str) -> Tokens:
        return token_ids(text, self._ids)

    def _find_neighbours(self, tokens: set[int]) -> None:
        """A word's nearest are its synonyms and its translations, which stand in for it."""
        new = [token for token in sorted(tokens) if self._neighbours[token, 1] == token]
        for some in torch.tensor(new, dtype=torch.long).split(512):
            nearness = self._vectors[some] @ self._vectors.T
            self._neighbours[some] = nearness.topk(_NEIGHBOURS).indices

    def _compose(
        self,
        pools: Mapping[tuple[Wall | None, str], list[tuple[Tokens, Tokens]]],
        real: Sequence[tuple[Tokens, Wall | None]],
        chance: random.Random,
    ) -> Iterator[tuple[Tokens, Wall | None]]:
        for (kind, language), pool in pools.items():
            for title, text in pool * 3:
                parts = [title, text] if chance.random() < 0.7 else [text]
                if chance.random() < 0.4:
                    parts.insert(0, chance.choice(self._short_lines))
                if chance.random() < 0.3:
                    parts.append(chance.choice(pool)[1])
                for _ in range(chance.choice((0, 0, 0, 1, 2, 4))):
                    is_long = language == "en" and chance.random() < 0.15
                    parts.append(chance.choice(self._lines if is_long else self._short_lines))
                yield [token for part in parts if part for token in part + self._stop][:-1], kind
        for tokens, kind in real:
            # Half of the real walls say "not found", which would otherwise name any doubtful one.
            for _ in range(1 if kind in (None, Wall.NOT_FOUND) else 3):
                yield tokens[: chance.randint(40 if kind else 12, 2 * MAX_TOKENS)], kind
        for _ in range(3000):
            lines = chance.choices(self._lines, k=chance.choice((1, 1, 1, 2, 3)))
            yield [token for line in lines for token in line + self._stop], None
        # Or any text in a language that has few honest examples would be taken for a wall.
        for common in self._common * 10:
            words = chance.choices(common, cum_weights=self._by_rank, k=chance.randint(3, 50))
            yield [token for word in words for token in word] + self._stop, None

    def _loss(self, head: Mapping[str, Any], batch: Sequence[tuple[Tokens, Wall | None]]) -> Any:
        ids = pad_sequence([torch.tensor([0, *tokens, 0]) for tokens, _ in batch], batch_first=True)
        swapped = self._neighbours[ids, torch.randint(_NEIGHBOURS, ids.shape)]
        shares = torch.tensor(_SWAPPED)[torch.randint(len(_SWAPPED), (len(ids), 1))]
        vectors = self._vectors[swapped.where(torch.rand(ids.shape) < shares, ids)]
        is_kept = (ids > 0) & (torch.rand(ids.shape) > _DROPPED)
        vectors = (vectors + _NOISE * torch.randn_like(vectors)) * is_kept[..., None]
        odds = log_odds(head, vectors, (ids[:, 1:-1, None] > 0).float(), torch.cat, torch.amax)
        kinds = torch.tensor([KINDS.index(kind) for _, kind in batch])
        return cross_entropy(odds, kinds, label_smoothing=0.01)


def _new_head(dimensions: int) -> dict[str, Any]:
    shapes = {
        "narrow": (dimensions, _NARROW),
        "phrases": (3 * _NARROW, _PHRASES),
        "kinds": (2 * _PHRASES + _NARROW, len(KINDS)),
    }
    head = {name: torch.randn(shape) * 0.5 / np.sqrt(shape[0]) for name, shape in shapes.items()}
    head |= {f"{name}_bias": torch.zeros(shapes[name][1]) for name in ("phrases", "kinds")}
    return {name: tensor.requires_grad_() for name, tensor in head.items()}
