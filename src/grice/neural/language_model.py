"""A language model as a source of scores, of candidates, and of pragmatic speech."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, check_whole
from grice.games.game import Game
from grice.neural.batches import Texts, check_pairs, in_batches, read_texts, recall
from grice.neural.loading import Pretrained, Source, torch, transformers
from grice.neural.pragmatic import PragmaticDecoding
from grice.neural.quoting import Quotation, keeping_to
from grice.neural.running import Runner
from grice.neural.tokens import Tokens
from grice.probability.domain import Domain, as_list
from grice.probability.numbers import Kind, number
from grice.probability.table import Table
from grice.probability.values import Value
from grice.sequences import STOP, StepByStep

_GENERATED = 8192
"""Tokens in a batch that is generated from. It holds scores for just one token of each row."""


class _Group(NamedTuple):
    """The prompts of a target and then of its distractors, and the words that she may use."""

    prompts: list[list[int]]
    quotation: Quotation | None = None


class LanguageModel(Pretrained):
    """A causal or encoder-decoder model, by its name on Hugging Face or from a folder.

    With `chat`, a prompt is the user's turn and an utterance is the reply; by default, that is so
    if the model has a chat template. `progress` shows a bar on stderr during a long job.

    Wherever `prompts` are asked for, they are a dict from states to texts, or just the texts.
    """

    def __init__(
        self,
        source: Source,
        *,
        chat: bool | None = None,
        device: str = "cpu",
        dtype: str = "float32",
        progress: bool = True,
    ) -> None:
        super().__init__(source, self._kind, device, dtype, progress)
        can_chat = bool(self.tokenizer.chat_template) and not self.network.config.is_encoder_decoder
        if chat and not can_chat:
            raise GriceError(f"The model {brief(self.name)} has no chat template. Leave chat out.")
        self.chat = can_chat if chat is None else chat
        self.tokens = Tokens(self.tokenizer, self.network, self.chat)
        # A model's own penalties and sampling settings would make it another distribution.
        self.network.generation_config = transformers().GenerationConfig(
            eos_token_id=self.tokens.ends,
            pad_token_id=self.tokens.pad,
            decoder_start_token_id=self.tokens.opening[0] if self.tokens.apart else None,
        )
        self._runner = Runner(self.network, self.tokens)
        self._scores: dict[tuple[str, str], tuple[float, float]] = {}

    def table(self, utterances: Texts, prompts: Texts | str = "", *, end: bool = True) -> Table:
        """P(utterance | prompt), over [utterance, state]; after one prompt, over [utterance].

        With `end`, it is the probability of saying just that and then stopping. Without, it is
        that of beginning so. The table holds logarithms: `.log` gives them. No pair is run twice.
        """
        words, texts = read_texts(utterances, "The utterances")
        states, contexts = read_texts(
            [prompts] if isinstance(prompts, str) else prompts, "The prompts"
        )
        check_pairs(texts, contexts)
        pairs = [(context, text) for context in contexts for text in texts]
        found = np.array(recall(self._scores, pairs, self._score))
        logs = (found.sum(axis=1) if end else found[:, 0]).reshape(len(contexts), -1).T
        if isinstance(prompts, str):
            return Table.from_log(logs[:, 0], utterance=words)
        return Table.from_log(logs, utterance=words, state=states)

    def costs(self, utterances: Texts, prompts: Texts | str = "", *, end: bool = True) -> Table:
        """Each utterance's surprisal, −log P(utterance | prompt), in nats, to serve as a cost."""
        table = self.table(utterances, prompts, end=end)
        return Table(0.0 - table.log, **table.axes)

    def candidates(
        self,
        prompts: Texts | str,
        count: int = 10,
        *,
        temperature: float = 1.0,
        max_tokens: int = 30,
        seed: int | None = None,
    ) -> list[str]:
        """The distinct texts among `count` draws after each prompt, to be a game's utterances.

        A draw that has not ended after `max_tokens` is cut there, and an empty one is left out.
        """
        check_whole(1, count=count, max_tokens=max_tokens)
        heat = float(number(temperature, Kind.FINITE, "The temperature"))
        if heat <= 0:
            raise GriceError(f"The temperature must be above 0, not {brief(temperature)}.")
        _, texts = read_texts([prompts] if isinstance(prompts, str) else prompts, "The prompts")
        sizes = {"prompts": len(texts), "count": count}
        limits.check("values", "This sample", sizes, "Draw fewer candidates")
        sampler, cool = self._sampler(seed), transformers().TemperatureLogitsWarper(heat)
        groups = [_Group([self.read(text, max_tokens)]) for text in texts]
        drawn = self._generate(
            [g for g in groups for _ in range(count)], max_tokens, [cool], alpha=0, sampler=sampler
        )
        return list(dict.fromkeys(filter(None, drawn)))

    def decode(
        self,
        prompts: Texts,
        alpha: float,
        *,
        distractors: Mapping[Any, Iterable[Any]] | None = None,
        belief: str = "carried",
        keep_to: Mapping[Any, str] | None = None,
        num_beams: int = 1,
        max_tokens: int = 30,
    ) -> dict[Value, str]:
        """What the pragmatic speaker says in each state, token by token; see `PragmaticDecoding`.

        She takes the likeliest token, or searches with `num_beams`. At α = 0 she is the plain
        model. `distractors` names the states to speak of and, for each, those to tell it from; by
        default, every state is told from all the others. `keep_to` gives each state a text, and she
        then uses only its words.
        """
        settings = {"belief": belief, "num_beams": num_beams}
        PragmaticDecoding(1, alpha, **settings)  # type: ignore[arg-type]  # checks them at once
        check_whole(1, max_tokens=max_tokens)
        states, texts = read_texts(prompts, "The prompts")
        rivals = _groups(Domain(states), distractors)
        tokens = [self.read(text, max_tokens) for text in texts]
        groups = [
            _Group([tokens[at] for at in (group if alpha else group[:1])]) for group in rivals
        ]
        if keep_to is not None:
            labels, sources = read_texts(keep_to, "keep_to")
            owners = Domain(labels)
            for at, (target, *_) in enumerate(rivals):
                source = sources[owners.position(states[target], "a state in keep_to")]
                quotation = Quotation(source, self.tokens, texts[target])
                if not quotation:
                    raise GriceError(
                        f"The model {brief(self.name)} has no tokens for any word of "
                        f"{brief(source)}. Choose a model for that language."
                    )
                groups[at] = groups[at]._replace(quotation=quotation)
        said = self._generate(groups, max_tokens, [], alpha=alpha, **settings)
        return {states[group[0]]: text for group, text in zip(rivals, said, strict=True)}

    def steps(self, prompts: Texts, alpha: Any, **settings: Any) -> StepByStep:
        """The speaker of `decode` as a `StepByStep`, to ask about any token, belief or level.

        Its words are the model's tokens, as `split` gives them, and `STOP`. It makes a game of the
        whole vocabulary for each prefix, and so is far slower than `decode`.
        """
        states, texts = read_texts(prompts, "The prompts")
        vocabulary, ends = self.tokenizer.get_vocab(), self.tokens.ends
        words = {word: at for word, at in sorted(vocabulary.items()) if at not in ends}

        def step(prefix: tuple[str, ...]) -> Game:
            said = [words[word] for word in prefix]
            pairs = [(self.read(text, len(said)), said) for text in texts]
            with torch().inference_mode():
                logs = torch().stack([each[-1] for each in self._runner.predictions(pairs)], 1)
            rows = [logs[list(words.values())], logs[ends].logsumexp(0, keepdim=True)]
            logs = torch().cat(rows).cpu().double().numpy()
            base = Table.from_log(logs, utterance=[*words, STOP], state=states)
            return Game(states, base, salience=base, alpha=alpha)

        return StepByStep(step, **settings)

    def split(self, utterance: str, prompt: str = "") -> tuple[str, ...]:
        """The tokens of an utterance after a prompt, as the model's vocabulary spells them."""
        return tuple(self.tokenizer.convert_ids_to_tokens(self.tokens.utterance(prompt, utterance)))

    def read(self, prompt: str, more: int, what: str = "") -> list[int]:
        """A prompt's tokens, if the context has room for them and for so many `more`."""
        tokens, what = self.tokens.prompt(prompt), what or f"The prompt {brief(prompt, 40)}"
        if self.tokens.apart:
            self.check_fits(len(tokens), what)
            self.check_fits(len(self.tokens.opening) + more, "The utterance")
        else:
            self.check_fits(len(tokens) + more, f"{what}, with what is to follow it,")
        return tokens

    def _kind(self, config: Any) -> str:
        names = transformers().models.auto.modeling_auto
        kinds = {
            "AutoModelForSeq2SeqLM": names.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
            "AutoModelForCausalLM": names.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        }
        kind = list(kinds)[not config.is_encoder_decoder]
        own = kinds[kind].get(config.model_type)
        # An encoder such as BERT loads as a causal model too, but then reads ahead.
        reads_ahead = config.model_type in names.MODEL_FOR_MASKED_LM_MAPPING_NAMES
        if own is None or (reads_ahead and own not in (config.architectures or [])):
            raise GriceError(
                f"The model {brief(self.name)} does not write text. Choose a causal or an "
                "encoder-decoder language model, such as 'google/flan-t5-base'."
            )
        return kind

    def _sampler(self, seed: int | None) -> Any:
        sampler = torch().Generator(self.device)
        if seed is None:
            sampler.seed()
            return sampler
        check_whole(0, seed=seed)
        return sampler.manual_seed(int(seed) % 2**64)

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        """For each prompt and utterance: log P(utterance), and log P(stopping after it)."""
        said = [self.tokens.utterance(prompt, text) for prompt, text in pairs]
        longest: dict[str, int] = {}
        for (prompt, text), tokens in zip(pairs, said, strict=True):
            longest[prompt] = max(longest.get(prompt, 0), len(tokens))
            if not self.tokens.sayable(tokens):
                raise GriceError(
                    f"The model {brief(self.name)} has no token for some character of "
                    f"{brief(text)}. Spell it otherwise, or choose a model for that language."
                )
        prompts = {prompt: self.read(prompt, more) for prompt, more in longest.items()}

        def run(batch: list[int]) -> Iterable[tuple[float, float]]:
            found = self._runner.predictions([(prompts[pairs[at][0]], said[at]) for at in batch])
            for at, logs in zip(batch, found, strict=True):
                words = logs[range(len(said[at])), said[at]].cpu().double().sum()
                yield words.item(), logs[-1, self.tokens.ends].logsumexp(0).item()

        def shape(at: int) -> tuple[int, int]:
            """The same for all that follows one prompt, so that those are run together."""
            return 1, len(prompts[pairs[at][0]]) + longest[pairs[at][0]]

        return in_batches(run, range(len(pairs)), shape, self.progress)

    def _generate(
        self, groups: Sequence[_Group], length: int, first: list[Any], **settings: Any
    ) -> list[str]:
        """A text for each group. The processors in `first` come before the pragmatic one."""
        beams = settings.get("num_beams", 1)

        def run(batch: list[_Group]) -> Iterable[str]:
            rows = [prompt for group in batch for prompt in group.prompts]
            states, start = len(batch[0].prompts), self._runner.start(rows)
            processors = [*first, PragmaticDecoding(states, **settings)]
            if quotations := [group.quotation for group in batch if group.quotation]:
                processors.append(keeping_to(quotations, start))
            said = self._runner.generate(rows, processors, length, beams)[::states]
            return map(
                self.tokens.text,
                map(Quotation.whole, quotations, said, strict=False) if quotations else said,
            )

        def shape(group: _Group) -> tuple[int, int]:
            return len(group.prompts), beams * (max(map(len, group.prompts)) + length)

        return in_batches(run, groups, shape, self.progress, _GENERATED)


def _groups(states: Domain, distractors: Mapping[Any, Iterable[Any]] | None) -> list[list[int]]:
    """The position of each target, followed by those of its distractors."""
    if distractors is None:
        sizes = {"targets": len(states), "distractors": len(states) - 1}
        limits.check("values", "This decoding", sizes, "Give each state a few distractors")
        distractors = dict.fromkeys(states, states.values)
    if not isinstance(distractors, Mapping):
        raise GriceError(f"distractors must be a dict, {{state: [...]}}, not {brief(distractors)}.")
    groups = ([target, *as_list(rest, "Distractors")] for target, rest in distractors.items())
    places = ([states.position(state, "a state") for state in group] for group in groups)
    return [list(dict.fromkeys(group)) for group in places]
