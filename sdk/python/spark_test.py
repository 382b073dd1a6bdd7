"""Runs the example job on a local cluster of two executors. spark_test.go starts it, with the binary and a model."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

import psutil
import pyarrow
import pyarrow.parquet
import pyspark
from pyspark.sql import SparkSession

from evoke.client import processes
from evoke.spark import refusing_arguments, tag_texts, with_triggers

ROOT = Path(__file__).resolve().parents[2]
EVOKE, MODEL = os.environ["EVOKE_BINARY"], os.environ["EVOKE_MODEL"]
FILES, ROWS = 16, 200


def spans(triggers: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    return [(t["start"], t["end"], t["text"], t["type"]) for t in triggers]


class Test(unittest.TestCase):
    def test_the_output_is_that_of_predict_though_an_executor_is_killed(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        news = [json.loads(line)["text"] for line in (ROOT / "examples/news/train.jsonl").read_text().splitlines()]
        odd = [None, "", '🔥 שלום "quoted"\r\n\u2028\x00 Gunmen attacked a convoy.']
        texts = [odd[i] if i < len(odd) else f"{i} {news[i % len(news)]}" for i in range(FILES * ROWS)]
        (folder / "in").mkdir()
        for part in range(FILES):
            rows = range(part * ROWS, (part + 1) * ROWS)
            pyarrow.parquet.write_table(
                pyarrow.table({"row": list(rows), "text": [texts[i] for i in rows]}), folder / f"in/{part}.parquet"
            )
        # The binary, the model and the package reach the executors as docs/spark.md says.
        subprocess.run(["tar", "czf", folder / "model.tgz", "-C", MODEL, "."], check=True)
        subprocess.run(
            [sys.executable, "-m", "zipfile", "-c", folder / "evoke.zip", ROOT / "sdk/python/evoke"], check=True
        )
        counting = folder / "counting"
        counting.write_text(f'#!/bin/sh\necho $PPID >> {folder}/starts\nexec ./{Path(EVOKE).name} "$@"\n')
        counting.chmod(0o755)

        home = folder / "spark"  # the cluster writes into its home
        home.mkdir()
        for name in ("bin", "jars", "python", "RELEASE"):
            (home / name).symlink_to(Path(pyspark.__file__).parent / name)
        settings = [
            "spark.ui.enabled=false",
            "spark.sql.files.maxPartitionBytes=1m",
            "spark.sql.execution.arrow.maxRecordsPerBatch=80",
        ]
        settings += [
            "spark.driver.host=127.0.0.1",
            "spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1",
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
        ]
        command: list[Any] = [
            home / "bin/spark-submit",
            "--master",
            "local-cluster[2,1,1024]",
            *(f"--conf={setting}" for setting in settings),
        ]
        command += [
            "--files",
            f"{EVOKE},{counting}",
            "--archives",
            f"{folder}/model.tgz#model",
            "--py-files",
            folder / "evoke.zip",
        ]
        command += [
            ROOT / "examples/spark/tag.py",
            folder / "in",
            folder / "out",
            "--model",
            "model",
            "--evoke",
            "./counting",
        ]
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | {
            "SPARK_HOME": str(home),
            "PYSPARK_PYTHON": sys.executable,
        }
        log = self.enterContext((folder / "log").open("w"))
        job = psutil.Popen(
            command,
            env=environment | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"},
            stdout=log,
            stderr=log,
            cwd=folder,
        )
        self.addCleanup(lambda: job.poll() is None and [p.kill() for p in [*job.children(recursive=True), job]])

        killed, deadline = [], time.monotonic() + 480
        while job.poll() is None and time.monotonic() < deadline:
            workers = (folder / "starts").read_text().split() if (folder / "starts").exists() else []
            if not killed and len(workers) >= 2 and "Finished task 3.0 in stage 1" in (folder / "log").read_text():
                executor = next(
                    p for p in psutil.Process(int(workers[0])).parents() if "ExecutorBackend" in " ".join(p.cmdline())
                )
                killed = executor.children(recursive=True)
                executor.kill()
            time.sleep(0.1)
        said = (folder / "log").read_text()
        self.assertEqual(job.poll(), 0, said[-6000:])
        self.assertIn("Lost task", said)
        self.assertEqual([p for p in psutil.wait_procs(killed, 30)[1] if p.status() != psutil.STATUS_ZOMBIE], [])
        starts = (folder / "starts").read_text().split()
        self.assertEqual(len(starts), len(set(starts)), "a worker started evoke twice")
        self.assertLessEqual(len(starts), 4)

        lines = "".join(json.dumps({"text": text or ""}) + "\n" for text in texts)
        predicted = subprocess.run(
            [EVOKE, "predict", MODEL], input=lines.encode(), stdout=subprocess.PIPE, check=True
        ).stdout.splitlines()
        got = pyarrow.parquet.read_table(folder / "out").sort_by("row").to_pylist()
        self.assertEqual([(row["row"], row["text"]) for row in got], list(enumerate(texts)))
        self.assertIsNone(got[0]["triggers"])
        self.assertGreater(sum(len(row["triggers"]) for row in got[1:]), 1000)
        for row, line in zip(got[1:], predicted[1:], strict=True):
            want = json.loads(line)["triggers"]
            self.assertEqual(spans(row["triggers"]), spans(want))
            for ours, theirs in zip(row["triggers"], want, strict=True):
                self.assertAlmostEqual(ours["score"], theirs["score"], delta=1.1e-4)

    def test_a_model_of_whole_events_gives_arguments_and_attributes(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        data = ROOT / "internal/tiny/data"
        settings = [f"--set=dmbert.model={data / 'bert'}", "--set=training.dev_share=0", "--set=roles.hidden=32"]
        command = [EVOKE, "train", "events", "--train", str(data / "events.jsonl"), "--out", str(folder / "model")]
        subprocess.run(command + settings, check=True, capture_output=True)
        os.environ |= {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(ROOT / "sdk/python")}
        spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
        self.addCleanup(spark.stop)
        frame = spark.createDataFrame([("No one died in Oslo.",), ("Troops left Lima.",), (None,)], "text: string")
        rows = with_triggers(frame, str(folder / "model"), evoke=EVOKE).collect()
        [died] = rows[0].triggers
        self.assertEqual([(a.role, a.text) for a in died.arguments], [("Place", "Oslo")])
        self.assertEqual(died.attributes, {"negated": "true"})
        self.assertEqual([row.triggers for row in rows[1:]], [[], None])
        with self.assertRaisesRegex(ValueError, "pass arguments=True"):
            refusing_arguments(died.asDict())

    def test_a_process_that_fails_says_why_and_one_that_died_is_replaced(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "not a model's folder"):
            tag_texts((EVOKE, "nowhere", "auto"), ["a"])
        source = (EVOKE, MODEL, "auto")
        first = tag_texts(source, ["Gunmen attacked a convoy."])
        processes[EVOKE].end()
        self.assertEqual(tag_texts(source, ["Gunmen attacked a convoy."]), first)


if __name__ == "__main__":
    unittest.main()
