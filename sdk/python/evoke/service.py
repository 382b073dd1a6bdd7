"""Turns the host's calls into calls of one component."""

import hashlib
import json
import random
import sys
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

from evoke import state
from evoke.components import Annotator, Component, Extractor, Setting
from evoke.options import declared
from evoke.sentences import Argument, Event, Sentence, Span

C = TypeVar("C", bound=Component)

Message = Any  # of evoke.proto; the classes are made at run time
Reply = dict[str, Any]

STATE_FILE = "state.json"


def sentences_of(messages: Iterable[Message]) -> list[Sentence]:
    return [sentence_of(message) for message in messages]


def sentence_of(message: Message) -> Sentence:
    soft = array("f", message.soft).tolist()
    labels = len(soft) // len(message.words)
    return Sentence(
        words=list(message.words),
        offsets=list(zip(message.offsets[::2], message.offsets[1::2], strict=True)),
        layers={name: list(layer.values) for name, layer in message.layers.items()},
        labels=list(message.labels),
        document=message.document,
        position=message.position,
        before=list(message.before.words),
        after=list(message.after.words),
        targets=[span_of(target) for target in message.targets],
        ignored=list(message.ignored),
        soft=[soft[start : start + labels] for start in range(0, len(soft), labels or 1)],
        occurrences=message.occurrences,
        events=[event_of(event) for event in message.events],
    )


def span_of(message: Message) -> Span:
    return Span(message.start, message.end, message.type, message.score)


def event_of(message: Message) -> Event:
    arguments = [Argument(a.start, a.end, a.role, a.score) for a in message.arguments]
    return Event(span_of(message.trigger), arguments, dict(message.attributes))


def setting_of(message: Message, width: int, folder: Path | None = None) -> Setting:
    roles = {name: list(some.values) for name, some in sorted(message.roles.items())}
    attributes = {name: list(some.values) for name, some in sorted(message.attributes.items())}
    return Setting(list(message.types), message.seed, message.device, width, folder, roles, attributes)


def code_hash(plugin: type) -> str:
    """Hashes the plugin's package or, if it is a lone module, that and the imported modules beside it."""
    top = sys.modules[plugin.__module__.partition(".")[0]]
    if hasattr(top, "__path__"):
        files = {path for folder in top.__path__ for path in Path(folder).rglob("*.py")}
    else:
        sources = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
        loaded = {Path(source) for source in sources if isinstance(source, str)}
        files = {path for path in loaded if path.parent == Path(top.__file__ or "").parent and path.is_file()}
    return hashlib.sha256(b"".join(hashlib.sha256(path.read_bytes()).digest() for path in sorted(files))).hexdigest()


class Service(Generic[C]):
    """Each method with a capital letter answers the call of its name in evoke.proto, with the fields of the reply."""

    component: C

    def __init__(self, plugin: type[C]) -> None:
        self.plugin = plugin

    def abilities(self) -> Reply:
        raise NotImplementedError

    def Describe(self, _: Message) -> Reply:
        p = self.plugin
        options = [{"name": name, "default": o.default, **o.fields} for name, o in declared(p).items()]
        doc = (p.__doc__ or "").strip().partition("\n")[0]
        description = {
            "name": p.name,
            "version": p.version,
            "code": code_hash(p),
            "doc": doc,
            "options": options,
            "needs": p.needs,
            "context": p.reads_context,
            **self.abilities(),
        }
        return {"data": json.dumps(description).encode()}

    def Configure(self, request: Message) -> Reply:
        self.component = self.plugin.configured(**(json.loads(request.data) or {}))
        return {}

    def Fit(self, request: Message) -> None:
        width = sum(i.width for i in request.inputs if self.is_features(i))
        setting = setting_of(request.setting, width)
        sentences = sentences_of(request.sentences)
        self.seed(setting.seed)
        self.component.study(sentences, setting)
        # From here on, the state is as it will be when it is loaded.
        self.component.state = state.decode(json.loads(json.dumps(state.encode(self.component.state))))
        self.saved: dict[str, Any] = {"width": setting.width}
        self.begin(setting, sentences)

    def Save(self, request: Message) -> Reply:
        saved = {**self.saved, "state": state.encode(self.component.state)}
        Path(request.path, STATE_FILE).write_text(json.dumps(saved))
        return {}

    def Load(self, request: Message) -> None:
        self.saved = json.loads(Path(request.path, STATE_FILE).read_text())
        self.component.state = state.decode(self.saved.pop("state"))
        self.begin(setting_of(request.setting, self.saved["width"], Path(request.path)), [])

    def is_features(self, block: Message) -> bool:
        """Reports whether a block, or an input that describes one, is among the component's features."""
        return True

    def seed(self, seed: int) -> None:
        random.seed(seed)

    def begin(self, setting: Setting, training: list[Sentence]) -> None:
        """Ends Fit and Load, once the component has its state."""


class AnnotatorService(Service[Annotator]):
    def abilities(self) -> Reply:
        return {"kind": "annotator", "layers": self.plugin.layers, "fits": self.plugin.study is not Component.study}

    def Annotate(self, batch: Message) -> Reply:
        layers = self.component.annotate(sentences_of(batch.sentences))
        return {"layers": {name: {"values": values} for name, values in layers.items()}}


class FeatureService(Service[Extractor]):
    """Gives a column to each feature's name."""

    def abilities(self) -> Reply:
        return {"kind": self.plugin.kind, "gives": "sparse", "fits": True, "testifies": True}

    def features(self, sentence: Sentence) -> list[dict[str, float]]:
        words = self.component.extract(sentence)
        if len(words) != len(sentence.words):
            message = f"extract gave features for {len(words)} words, but the sentence has {len(sentence.words)}"
            raise ValueError(message)
        return words

    def begin(self, setting: Setting, training: list[Sentence]) -> None:
        seen = {name for s in training for word in self.features(s) for name, value in word.items() if value}
        names = self.saved.setdefault("features", sorted(seen))
        self.columns = {name: column for column, name in enumerate(names)}

    def Extract(self, batch: Message) -> Reply:
        ends = array("i")
        columns = array("i")
        values = array("f")
        for sentence in sentences_of(batch.sentences):
            for word in self.features(sentence):
                known = {self.columns[name]: value for name, value in word.items() if value and name in self.columns}
                for column, value in sorted(known.items()):
                    columns.append(column)
                    values.append(value)
                ends.append(len(values))
        return {
            "width": max(1, len(self.columns)),
            "ends": ends.tobytes(),
            "columns": columns.tobytes(),
            "values": {"values": values.tobytes()},
        }

    def Testify(self, question: Message) -> Reply:
        names = [self.saved["features"][column] for column in question.columns]
        return {"data": json.dumps({"columns": names}).encode()}


def service_of(plugin: type[Component]) -> Service[Any]:
    if issubclass(plugin, Annotator):
        return AnnotatorService(plugin)
    if issubclass(plugin, Extractor):
        return FeatureService(plugin)
    from evoke import heads, nn, training  # only now, since the plugins above need no PyTorch

    if issubclass(plugin, nn.Extractor | nn.Stage):
        return training.ExtractorService(plugin)
    if issubclass(plugin, nn.Discriminator):
        return heads.DiscriminatorService(plugin)
    if issubclass(plugin, nn.SpanFinder):
        return heads.SpanFinderService(plugin)
    if issubclass(plugin, nn.ArgumentFinder):
        return heads.ArgumentService(plugin)
    raise TypeError("a plugin is a subclass of evoke.Annotator, evoke.Extractor, or a module of evoke.nn")
