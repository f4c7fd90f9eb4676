"""Runs the SQL statements on standard input, one a line, and prints the rows of each as one line of JSON."""

import json
import sys

from pyspark.sql import SparkSession

SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.log.level": "ERROR",
}


def main() -> None:
    spark = SparkSession.builder.config(map=dict(SETTINGS)).enableHiveSupport().getOrCreate()
    for statement in sys.stdin:
        print(json.dumps([list(row) for row in spark.sql(statement).collect()]))
    spark.stop()


if __name__ == "__main__":
    main()
