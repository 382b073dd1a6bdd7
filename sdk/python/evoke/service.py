"""Turns the host's calls into calls of one component."""

import hashlib
import json
import random
import sys
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

from evoke.components import Annotator, Component, Extractor, Sentence, Setting
from evoke.options import declared

C = TypeVar("C", bound=Component)

Message = Any  # of evoke.proto; the classes are made at run time
Reply = dict[str, Any]

STATE_FILE = "state.json"


def sentences_of(messages: Iterable[Message]) -> list[Sentence]:
    return [
        Sentence(
            list(s.words), list(zip(s.offsets[::2], s.offsets[1::2], strict=True)), {k: list(v.values) for k, v in s.layers.items()}, list(s.labels), s.document
        )
        for s in messages
    ]


def code_hash(plugin: type) -> str:
    """Hashes the plugin's package or, if it is a lone module, that and the modules beside it that have been imported."""
    top = sys.modules[plugin.__module__.partition(".")[0]]
    if hasattr(top, "__path__"):
        files = {path for folder in top.__path__ for path in Path(folder).rglob("*.py")}
    else:
        loaded = {Path(file) for module in list(sys.modules.values()) if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)}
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
        description = {"name": p.name, "version": p.version, "code": code_hash(p), "doc": doc, "options": options, "needs": p.needs, **self.abilities()}
        return {"data": json.dumps(description).encode()}

    def Configure(self, request: Message) -> Reply:
        self.component = self.plugin.configured(**(json.loads(request.data) or {}))
        return {}

    def Fit(self, request: Message) -> None:
        setting = Setting(list(request.setting.types), request.setting.seed, request.setting.device, sum(i.width for i in request.inputs))
        sentences = sentences_of(request.sentences)
        self.seed(setting.seed)
        self.component.study(sentences, setting)
        self.component.state = json.loads(json.dumps(self.component.state))  # as it will be when it is loaded
        self.saved: dict[str, Any] = {"width": setting.width}
        self.begin(setting, sentences)

    def Save(self, request: Message) -> Reply:
        Path(request.path, STATE_FILE).write_text(json.dumps({**self.saved, "state": self.component.state}))
        return {}

    def Load(self, request: Message) -> None:
        self.saved = json.loads(Path(request.path, STATE_FILE).read_text())
        self.component.state = self.saved.pop("state")
        self.begin(Setting(list(request.setting.types), 0, request.setting.device, self.saved["width"], Path(request.path)), [])

    def seed(self, seed: int) -> None:
        random.seed(seed)

    def begin(self, setting: Setting, training: list[Sentence]) -> None:
        """Ends Fit and Load, once the component has its state."""


class AnnotatorService(Service[Annotator]):
    def abilities(self) -> Reply:
        return {"kind": "annotator", "layers": self.plugin.layers, "fits": self.plugin.study is not Component.study}

    def Annotate(self, batch: Message) -> Reply:
        return {"layers": {name: {"values": values} for name, values in self.component.annotate(sentences_of(batch.sentences)).items()}}


class FeatureService(Service[Extractor]):
    """Gives a column to each feature's name."""

    def abilities(self) -> Reply:
        return {"kind": self.plugin.kind, "gives": "sparse", "fits": True, "testifies": True}

    def features(self, sentence: Sentence) -> list[dict[str, float]]:
        words = self.component.extract(sentence)
        if len(words) != len(sentence.words):
            raise ValueError(f"extract gave features for {len(words)} words, but the sentence has {len(sentence.words)}")
        return words

    def begin(self, setting: Setting, training: list[Sentence]) -> None:
        names = self.saved.setdefault("features", sorted({name for s in training for word in self.features(s) for name in word}))
        self.columns = {name: column for column, name in enumerate(names)}

    def Extract(self, batch: Message) -> Reply:
        ends, columns, values = array("i"), array("i"), array("f")
        for sentence in sentences_of(batch.sentences):
            for word in self.features(sentence):
                for column, value in sorted((self.columns[name], value) for name, value in word.items() if value and name in self.columns):
                    columns.append(column)
                    values.append(value)
                ends.append(len(values))
        return {"width": max(1, len(self.columns)), "ends": ends.tobytes(), "columns": columns.tobytes(), "values": {"values": values.tobytes()}}

    def Testify(self, question: Message) -> Reply:
        return {"data": json.dumps({"columns": [self.saved["features"][column] for column in question.columns]}).encode()}


def service_of(plugin: type[Component]) -> Service[Any]:
    if issubclass(plugin, Annotator):
        return AnnotatorService(plugin)
    if issubclass(plugin, Extractor):
        return FeatureService(plugin)
    from evoke import nn, training  # only now, since the plugins above need no PyTorch

    if issubclass(plugin, nn.Extractor):
        return training.ExtractorService(plugin)
    if issubclass(plugin, nn.Discriminator):
        return training.DiscriminatorService(plugin)
    raise TypeError("a plugin is a subclass of evoke.Annotator, evoke.Extractor, evoke.nn.Extractor or evoke.nn.Discriminator")
