"""Tests the Python API. api_test.go starts it in a new environment, outside the clone, with the clone as argument."""

import contextlib
import io
import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pandas
import psutil
import spacy
from spacy.tokens import Doc, DocBin

import evoke
from evoke import binary, client
from evoke.pandas import events

CLONE = Path(sys.argv.pop(1))
COMMAND = Path(sys.prefix, "bin", "evoke")
TINY = CLONE / "internal/tiny/data"


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        os.symlink(CLONE / "examples", "examples")


class Installed(InFolder):
    def test_the_package_has_its_own_binary_and_command(self) -> None:
        self.assertTrue(Path(binary.find()).is_relative_to(sys.prefix), binary.find())
        self.assertIn("evoke version", subprocess.check_output([COMMAND, "--version"], text=True))

    def test_the_examples_of_the_docs_run(self) -> None:
        pages = (CLONE / "README.md").read_text() + (CLONE / "docs/python.md").read_text()
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
            exec("\n".join(re.findall(r"```python\n(.*?)```", pages, re.DOTALL)), {})
        self.assertRegex(printed.getvalue(), r"arrested \w+ \[\('Agent', 'Police'\), \('Patient', 'two men'\)")
        self.assertRegex(printed.getvalue(), r"attacked +\w+ +Rebels +the town +on Monday +False")
        self.assertRegex(printed.getvalue(), r"left \w+ [\d.]+ \[\('Agent', Troops\)")
        self.assertTrue(Path("results/report.html").exists())


def types_in(model: evoke.Model, text: str) -> list[str]:
    return [t.type for t in model.tag(text).triggers]


class API(InFolder):
    def setUp(self) -> None:
        super().setUp()
        train = [evoke.Document("Two men died.", [evoke.Trigger(8, 12, "<Die>")])]
        self.model = evoke.train("memorize", train=train, out="model", progress=False)

    def test_it_tags_as_the_command_does(self) -> None:
        texts = ["", "🔥 שלום\r\n\u2028\x00 died", *(f"{i} died, died" for i in range(3000))]
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        printed = subprocess.check_output([COMMAND, "predict", "model"], input=lines.encode())
        want = [evoke.Document.from_dict(json.loads(line)).triggers for line in printed.splitlines()]
        tagged = self.model.tag(iter(texts))
        self.assertEqual([d.triggers for d in tagged], want)
        self.assertEqual({d.text[t.start : t.end] for d in tagged for t in d.triggers}, {"died"})
        self.assertEqual(self.model.tag([]), [])

    def test_mistakes_are_exceptions_and_the_process_goes_on(self) -> None:
        before = client.process()
        with self.assertRaisesRegex(evoke.EvokeError, "not a model's folder"):
            evoke.load("nowhere")
        with self.assertRaisesRegex(evoke.EvokeError, 'did you mean "epochs"'):
            evoke.train("crf", train="examples/news/train.jsonl", out="x", set={"training.epocs": 1})
        with self.assertRaisesRegex(evoke.EvokeError, r"train.jsonl:1: .*unlabelled"):
            evoke.train("crf", train=[{"text": "died"}], out="x")
        with self.assertRaisesRegex(TypeError, "text 1 is nan"):
            self.model.tag(["died", float("nan")])
        with self.assertRaisesRegex(TypeError, "pick a column"):
            self.model.tag(pandas.DataFrame({"text": ["died"]}))
        with self.assertRaisesRegex(ValueError, "text 0 has half of a surrogate pair"):
            self.model.tag("\ud83d died")
        self.assertEqual(types_in(self.model, "died"), ["<Die>"])
        self.assertIs(client.process(), before)

    def test_an_interrupt_leaves_a_checkpoint_and_the_models(self) -> None:
        def interrupt(progress: evoke.Progress) -> None:
            if progress.total and progress.done == 3:
                raise KeyboardInterrupt

        before = client.process()
        settings = {"dmbert.model": TINY / "bert", "training.epochs": 1000}
        with self.assertRaises(KeyboardInterrupt):
            evoke.train("s2jdn", train="examples/news/train.jsonl", out="long", set=settings, progress=interrupt)
        self.assertTrue(Path("long.partial/state.json").exists())
        self.assertEqual(types_in(self.model, "died"), ["<Die>"])
        self.assertIs(client.process(), before)

    def test_a_model_outlasts_threads_forks_pickling_and_a_crash(self) -> None:
        texts = ["died " * i for i in range(40)]
        want = [["<Die>"] * i for i in range(40)]
        with ThreadPoolExecutor(8) as threads:
            self.assertEqual(list(threads.map(lambda text: types_in(self.model, text), texts)), want)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            self.assertEqual(pool.starmap(types_in, [(self.model, text) for text in texts[:4]]), want[:4])
        self.assertEqual(types_in(pickle.loads(pickle.dumps(self.model)), "died"), ["<Die>"])

        client.process().child.kill()
        client.process().child.wait()
        self.assertEqual(types_in(self.model, "died"), ["<Die>"])
        evoke.train("memorize", train="examples/news/train.jsonl", out="model", overwrite=True, progress=False)
        client.end_all()
        with self.assertRaisesRegex(evoke.EvokeError, "no longer the model that was loaded"):
            self.model.tag("died")

    def test_no_process_outlives_a_killed_interpreter(self) -> None:
        program = (
            "import evoke, sys; evoke.train('s2jdn', train='examples/news/train.jsonl', out='long', "
            "set={'dmbert.model': sys.argv[1], 'training.epochs': 1000}, "
            "progress=lambda p: p.total and print(flush=True))"
        )
        with psutil.Popen([sys.executable, "-c", program, TINY / "bert"], stdout=subprocess.PIPE) as python:
            python.stdout.readline()
            children = python.children(recursive=True)
            python.send_signal(signal.SIGKILL)
        self.assertGreater(len(children), 1)
        self.assertEqual([p for p in psutil.wait_procs(children, 30)[1] if p.status() != psutil.STATUS_ZOMBIE], [])

    def test_the_environments_torch_is_offered(self) -> None:
        with mock.patch.dict(sys.modules):
            sys.modules.pop("torch", None)
            folder = binary.environment()["EVOKE_PYTHON_TORCH"].split(os.pathsep)[0]
            self.assertNotIn("torch", sys.modules)
        self.assertTrue(Path(folder, "lib/libtorch.so").exists())

    def test_pandas_rows_keep_their_index(self) -> None:
        table = events(self.model, pandas.Series(["died died", None, "no", "died"], index=list("abca")))
        self.assertEqual(list(zip(table.index, table["start"], strict=True)), [("a", 0), ("a", 5), ("a", 0)])
        self.assertEqual(list(events(self.model, pandas.Series([None])).columns), list(table.columns))

    def test_spacy_keeps_its_own_tokens_and_can_save_them(self) -> None:
        nlp = spacy.blank("en")
        nlp.add_pipe("evoke", config={"model": "model"})
        words = ["un", "died", "\n", "died", "died-ish"]
        docs = list(nlp.pipe([Doc(nlp.vocab, words, [False, False, False, True, False]), "", " "]))
        [doc, *_] = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes()).get_docs(nlp.vocab)
        self.assertEqual(
            [(s.start, s.label_, s._.event_score) for s in doc.spans["events"]], [(1, "<Die>", 1), (3, "<Die>", 1)]
        )

    def test_jupyter_shows_text_as_text(self) -> None:
        page = self.model.tag(["<script>x</script> died"] * 25)._repr_html_()
        self.assertNotRegex(page, "<script|<Die")
        self.assertIn("&lt;Die&gt;", page)
        self.assertIn("5 more documents", page)


if __name__ == "__main__":
    unittest.main()
