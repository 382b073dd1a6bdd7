"""A Spark job that adds a column of triggers to a Parquet table. docs/spark.md says how to submit it."""

import argparse

from pyspark.sql import SparkSession

from evoke.spark import with_triggers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a Parquet table")
    parser.add_argument("target", help="the Parquet table to write")
    parser.add_argument("--model", required=True, help="the model's folder, as the executors see it")
    parser.add_argument("--evoke", default="evoke", help="the binary, as the executors see it")
    parser.add_argument("--text", default="text", help="the column to tag")
    args = parser.parse_args()

    spark = SparkSession.builder.appName("evoke").getOrCreate()
    table = spark.read.parquet(args.source)
    tagged = with_triggers(table, args.model, args.text, evoke=args.evoke)
    tagged.write.parquet(args.target)
    spark.stop()


if __name__ == "__main__":
    main()
