"""Runs evoke's commands. A further keyword argument is the flag of that name: seed=2 is --seed 2."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evoke import client
from evoke.documents import Document, Documents
from evoke.model import Model, PathLike, load
from evoke.progress import Report, Reporter

Data = PathLike | Iterable[PathLike] | Iterable[Document | dict[str, Any]]
"""A path, several paths, or documents. A dict is a record of jsonl."""
Flag = str | float | bool | os.PathLike[str] | Sequence[str] | Mapping[str, Any] | None


def run(command: str, arguments: Iterable[PathLike], flags: Mapping[str, Flag], progress: Report) -> str:
    """Returns what the command prints."""
    line = [command]
    for name, value in flags.items():
        line += [f"--{name.replace('_', '-')}={each}" for each in values_of(value)]
    line += ["--", *(os.fspath(each) for each in arguments)]
    with Reporter(progress) as listen:
        printed: str = client.process().ask({"op": "run", "args": line}, listen)
    return printed


def values_of(flag: Flag) -> list[str]:
    if flag is None:
        return []
    if isinstance(flag, Mapping):
        return [f"{key}={spell(value)}" for key, value in flag.items()]
    return [spell(value) for value in (flag if isinstance(flag, list | tuple) else [flag])]


def spell(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    return json.dumps(value, ensure_ascii=False, default=plain)


def plain(value: Any) -> object:  # noqa: ANN401
    """Makes JSON of what json.dumps cannot, such as NumPy's numbers."""
    if isinstance(value, Document):
        return value.to_dict()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{value!r:.60} is a {type(value).__name__}, which has no JSON form")


def paths_of(data: Data | None, folder: str, name: str) -> list[str]:
    """Returns the data's paths. Documents are first written into the folder, as NAME.jsonl."""
    if data is None:
        return []
    items: list[Any] = [data] if isinstance(data, str | os.PathLike) else list(data)
    if items and all(isinstance(item, str | os.PathLike) for item in items) and not hasattr(data, "columns"):
        return [os.path.abspath(item) for item in items]
    if not items or not all(isinstance(item, Document | dict) for item in items):
        raise TypeError(f"{name} must be a path, a list of paths, or a list of Documents or dicts that is not empty")
    path = Path(folder, name + ".jsonl")
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(item, ensure_ascii=False, default=plain) + "\n" for item in items)
    return [str(path)]


def read(*paths: PathLike, progress: Report = True, **flags: Flag) -> Documents:
    """Reads labelled documents in any of Evoke's formats."""
    documents = Documents()
    for line in run("convert", paths, {**flags, "to": "jsonl"}, progress).split("\n")[:-1]:
        record = json.loads(line)
        if "triggers" not in record:
            raise ValueError(f"document {record['id']!r} is unlabelled; read takes only labelled ones")
        documents.append(Document.from_dict(record))
    return documents


def train(
    pipeline: PathLike,
    *,
    train: Data | None = None,
    dev: Data | None = None,
    out: PathLike,
    start_from: PathLike | None = None,
    progress: Report = True,
    **flags: Flag,
) -> Model:
    """Does what evoke train does, and returns the model. start_from is --from."""
    with tempfile.TemporaryDirectory() as folder:
        data = {"train": paths_of(train, folder, "train"), "dev": paths_of(dev, folder, "dev")}
        run("train", [pipeline], {**flags, **data, "out": out, "from": start_from}, progress)
    return load(out, device=str(flags.get("device", "auto")), progress=progress)


def evaluate(model: Model | PathLike, data: Data, *, progress: Report = True, **flags: Flag) -> dict[str, Any]:
    """Returns what evoke eval --json prints."""
    if isinstance(model, Model):
        flags = {name: value for name, value in model._request.items() if value and name != "model"} | flags
        model = model.name
    with tempfile.TemporaryDirectory() as folder:
        printed = run("eval", [model, *paths_of(data, folder, "test")], {**flags, "json": True}, progress)
    scores: dict[str, Any] = json.loads(printed)
    return scores


def compare(
    experiment: PathLike | Sequence[PathLike],
    *,
    out: PathLike,
    train: Data | None = None,
    dev: Data | None = None,
    test: Data | None = None,
    seeds: Sequence[int] | None = None,
    progress: Report = True,
    **flags: Flag,
) -> dict[str, Any]:
    """Does what evoke compare does, and returns its results.json.

    The experiment is a file, or a list of pipelines to compare on train, dev and test, the first as the baseline.
    """
    splits = {"train": train, "dev": dev, "test": test}
    with tempfile.TemporaryDirectory() as folder:
        if not isinstance(experiment, str | os.PathLike):
            experiment = write_experiment(folder, experiment, splits, seeds)
        elif any(value is not None for value in [*splits.values(), seeds]):
            raise TypeError("an experiment file names its own data and seeds; for others, give a list of pipelines")
        tables = run("compare", [experiment], {**flags, "out": out}, progress)
    with Reporter(progress) as listen:
        listen("notice", tables)
    results: dict[str, Any] = json.loads(Path(out, "results.json").read_bytes())
    return results


def write_experiment(
    folder: str, pipelines: Sequence[PathLike], splits: dict[str, Data | None], seeds: Sequence[int] | None
) -> Path:
    def setting(key: str, value: object) -> str:
        return f"{key} = {json.dumps(value, ensure_ascii=False, default=plain)}"  # such JSON is TOML too

    lines = [setting("seeds", list(seeds))] if seeds is not None else []
    lines += ["[[corpus]]", setting("name", "corpus")]
    lines += [setting(name, paths_of(data, folder, name)) for name, data in splits.items() if data is not None]
    for name in (os.fspath(each) for each in pipelines):
        source = os.path.abspath(name) if os.path.isfile(name) else name
        lines += ["[[pipeline]]", setting("name", name), setting("from", source)]
    path = Path(folder, "comparison.toml")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
