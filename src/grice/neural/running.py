"""Running a language model on a batch of tokens. A prompt that comes again is read once."""

from collections.abc import Iterator, Sequence
from typing import Any

from grice.neural.batches import padded
from grice.neural.loading import torch, transformers
from grice.neural.tokens import Tokens
from grice.probability.domain import Domain
from grice.probability.functions import read_signature

type Pair = tuple[list[int], list[int]]
"""The tokens of a prompt and of an utterance."""


class Runner:
    def __init__(self, network: Any, tokens: Tokens) -> None:
        self._network, self._tokens = network, tokens
        self._takes = set(read_signature(network.forward).parameters)
        self._resumes = self._takes >= {"position_ids", "past_key_values"}

    def predictions(self, batch: Sequence[Pair]) -> Iterator[Any]:
        """For each pair, log P(next token) before each token of the utterance and after the last.

        Utterances are padded on the right, where no earlier token sees the padding.
        """
        prompts = [prompt for prompt, _ in batch]
        inputs = self._read(prompts, 1)
        if self._tokens.apart:
            starts = [self._tokens.opening] * len(batch)
        else:
            starts = [prompt[-1:] for prompt in prompts] if inputs else prompts
        rows = [start + said for start, (_, said) in zip(starts, batch, strict=True)]
        ids, mask = self._padded(rows, "right")
        if self._tokens.apart:
            inputs["decoder_input_ids"] = ids
        else:
            if inputs:
                mask = torch().cat([self._padded(prompts, "left")[1][:, :-1], mask], 1)
                inputs["position_ids"] = _positions(mask)[:, -ids.shape[1] :]
            inputs |= {"input_ids": ids, "attention_mask": mask}
            inputs |= self._last(ids.shape[1] - min(map(len, starts)) + 1)
        logits = self._network(**inputs).logits
        skipped = ids.shape[1] - logits.shape[1]
        precise = torch().promote_types(logits.dtype, torch().float32)
        for scores, start, row in zip(logits, starts, rows, strict=True):
            yield scores[len(start) - 1 - skipped : len(row) - skipped].log_softmax(-1, precise)

    def start(self, prompts: Sequence[list[int]]) -> int:
        """How many tokens stand before the first one that `generate` adds."""
        return len(self._tokens.opening) if self._tokens.apart else max(map(len, prompts))

    def generate(
        self, prompts: Sequence[list[int]], processors: list[Any], length: int, beams: int
    ) -> list[list[int]]:
        """The likeliest tokens after each prompt, by the scores that the processors leave."""
        if self._tokens.apart:
            ids, _ = self._padded([self._tokens.opening] * len(prompts), "left")
            inputs = {"decoder_input_ids": ids}
        else:
            ids, mask = self._padded(prompts, "left")
            inputs = {"input_ids": ids, "attention_mask": mask}
        search = {"num_beams": beams, "length_penalty": 0.0} if beams > 1 else {}
        output = self._network.generate(
            **inputs | self._read(prompts, beams) | search,
            logits_processor=processors,
            max_new_tokens=length,
            do_sample=False,
        )
        return list(output[:, ids.shape[1] :].tolist())

    def _read(self, prompts: Sequence[list[int]], beams: int) -> dict[str, Any]:
        """The encoder's reading of each prompt, or a causal model's of all but its last token.

        It is empty where a causal model has nothing to gain by it, or cannot take it up again.
        """
        distinct, codes = Domain.of([tuple(prompt) for prompt in prompts])
        rows = torch().tensor(codes, device=self._network.device)
        if self._tokens.apart:
            ids, mask = self._padded(distinct.values, "right")
            read = self._network.get_encoder()(input_ids=ids, attention_mask=mask)
            output = transformers().modeling_outputs.BaseModelOutput(read.last_hidden_state[rows])
            return {"encoder_outputs": output, "attention_mask": mask[rows]}
        if not self._resumes or len(distinct) == len(prompts) or min(map(len, prompts)) < 2:
            return {}
        ids, mask = self._padded([prompt[:-1] for prompt in distinct], "left")
        inputs = {"input_ids": ids, "attention_mask": mask, "position_ids": _positions(mask)}
        cache = self._network(**inputs, **self._last(1), use_cache=True).past_key_values
        cache.reorder_cache(rows.repeat_interleave(beams))
        return {"past_key_values": cache}

    def _last(self, count: int) -> dict[str, int]:
        """The setting that spares it the scores after earlier tokens, if it has that."""
        return {"logits_to_keep": count} if "logits_to_keep" in self._takes else {}

    def _padded(self, rows: Sequence[Sequence[int]], side: str) -> tuple[Any, Any]:
        return padded(rows, self._tokens.pad, self._network.device, side)


def _positions(mask: Any) -> Any:
    """Each token's position in its own text, which padding must not shift."""
    return (mask.cumsum(-1) - 1).clamp(min=0)
