"""Graded meanings from models that compare two texts: by entailment, or by embeddings."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, listed
from grice.neural.batches import Texts, check_pairs, in_batches, read_texts, recall
from grice.neural.loading import Pretrained, Source, transformers
from grice.probability.numbers import Kind, number
from grice.probability.table import Table
from grice.sheets.reading import read_bytes

_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls"}


class _Encoder(Pretrained):
    def _encode(self, texts: Sequence[tuple[str, ...]]) -> list[Any]:
        """What `_read` makes of each text, or pair of texts."""
        jobs = [self.tokenizer(*parts, verbose=False) for parts in texts]
        for parts, job in zip(texts, jobs, strict=True):
            what = f"The text {' with '.join(brief(part, 40) for part in parts)}"
            self.check_fits(len(job["input_ids"]), what)

        def run(batch: list[Any]) -> Iterable[Any]:
            inputs = self.tokenizer.pad(batch, return_tensors="pt", padding_side="right")
            inputs = inputs.to(self.device)
            return list(self._read(self.network(**inputs), inputs["attention_mask"]).numpy())

        return in_batches(run, jobs, lambda job: (1, len(job["input_ids"])), self.progress)

    def _read(self, output: Any, mask: Any) -> Any:
        raise NotImplementedError


class Entailment(_Encoder):
    """A model of natural language inference, such as 'facebook/bart-large-mnli'."""

    def __init__(
        self, source: Source, *, device: str = "cpu", dtype: str = "float32", progress: bool = True
    ) -> None:
        super().__init__(source, self._kind, device, dtype, progress)
        self._verdicts: dict[tuple[str, ...], Any] = {}

    def table(self, utterances: Texts, states: Texts, *, label: str = "entailment") -> Table:
        """P(the state's text entails the utterance), over [utterance, state].

        `label` may be another of the model's verdicts, such as "contradiction".
        """
        verdict = self._verdict(self.network.config, label)
        words, hypotheses = read_texts(utterances, "The utterances")
        labels, premises = read_texts(states, "The states")
        check_pairs(hypotheses, premises)
        pairs = [(premise, hypothesis) for hypothesis in hypotheses for premise in premises]
        logs = np.array(recall(self._verdicts, pairs, self._encode))[:, verdict]
        return Table.from_log(logs.reshape(len(words), -1), utterance=words, state=labels)

    def _kind(self, config: Any) -> str:
        self._verdict(config, "entailment")
        return "AutoModelForSequenceClassification"

    def _verdict(self, config: Any, label: str) -> int:
        """Models order their verdicts in different ways, so each is found by its name."""
        names = {str(name).casefold(): int(at) for at, name in config.id2label.items()}
        if label not in names:
            raise GriceError(
                f"The model {brief(self.name)} has no verdict {brief(label)}; it has "
                f"{listed(names)}. Entailment needs a model of natural language inference."
            )
        return names[label]

    def _read(self, output: Any, mask: Any) -> Any:
        return output.logits.cpu().double().log_softmax(-1)


class Embedding(_Encoder):
    """A model of sentence embeddings, such as 'sentence-transformers/all-MiniLM-L6-v2'.

    A text's embedding is the "mean" of its tokens' or that of the first, "cls". The `pooling` is
    read from the model's own files, and must be given if they do not state it.
    """

    def __init__(
        self,
        source: Source,
        *,
        pooling: str | None = None,
        device: str = "cpu",
        dtype: str = "float32",
        progress: bool = True,
    ) -> None:
        if pooling is not None and pooling not in _POOLINGS.values():
            raise GriceError(f"pooling must be 'mean' or 'cls', not {brief(pooling)}.")
        super().__init__(source, self._kind, device, dtype, progress)
        self.pooling = pooling or self._stated_pooling()
        self._vectors: dict[tuple[str, ...], Any] = {}

    def table(self, utterances: Texts, states: Texts, *, temperature: float = 0.1) -> Table:
        """exp((cosine − 1) / temperature), over [utterance, state]: 1 for a perfect match."""
        if number(temperature, Kind.FINITE, "The temperature") <= 0:
            raise GriceError(f"The temperature must be above 0, not {brief(temperature)}.")
        words, said = read_texts(utterances, "The utterances")
        labels, texts = read_texts(states, "The states")
        sizes = {"utterance": len(said), "state": len(texts)}
        limits.check("cells", "This table of similarities", sizes, "Compare fewer texts")
        vectors = np.array(recall(self._vectors, [(t,) for t in (*said, *texts)], self._encode))
        cosines = np.minimum(vectors[: len(said)] @ vectors[len(said) :].T, 1)
        return Table.from_log((cosines - 1) / temperature, utterance=words, state=labels)

    def _kind(self, config: Any) -> str:
        if config.is_encoder_decoder:
            raise GriceError(f"The model {brief(self.name)} writes text, and has no embeddings.")
        return "AutoModel"

    def _stated_pooling(self) -> str:
        """From the files of the Sentence Transformers format."""
        modules = self._settings("modules.json") or []
        later = [m for m in modules if not m["type"].endswith((".Transformer", ".Normalize"))]
        stated = self._settings(f"{later[0]['path']}/config.json") if len(later) == 1 else None
        modes = [
            value if name == "pooling_mode" else _POOLINGS.get(name.removeprefix("pooling_mode_"))
            for name, value in (stated or {}).items()
            if name.startswith("pooling_mode") and value
        ]
        if len(modes) != 1 or modes[0] not in _POOLINGS.values():
            raise GriceError(
                f"The files of {brief(self.name)} do not say that an embedding is the mean of the "
                "tokens' or the first of them. Give pooling='mean' or pooling='cls'."
            )
        return str(modes[0])

    def _settings(self, name: str) -> Any:
        find = transformers().utils.cached_file
        try:
            return json.loads(read_bytes(Path(find(self.network.name_or_path, name))))
        except OSError, TypeError, ValueError:
            return None

    def _read(self, output: Any, mask: Any) -> Any:
        vectors = output.last_hidden_state
        pooled = vectors[:, 0] if self.pooling == "cls" else (vectors * mask[..., None]).sum(1)
        pooled = pooled.cpu().double()
        return pooled / pooled.norm(dim=-1, keepdim=True)
