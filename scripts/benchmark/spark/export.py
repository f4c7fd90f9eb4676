"""Copies a ClickHouse table of one part to HDFS through JDBC, on all cores.

Usage: export.py HTTP_URL TABLE ROWS DIRECTORY FORMAT [OPTION=VALUE...]
"""

import sys

from pyspark.sql import SparkSession


def export(url: str, table: str, rows: str, directory: str, file_format: str, *options: str) -> None:
    spark = SparkSession.builder.getOrCreate()
    cores = spark.sparkContext.defaultParallelism
    share = int(rows) // cores + 1
    # ClickHouse finds a range of offsets without reading the other rows.
    ranges = [f"_part_offset >= {i * share} AND _part_offset < {(i + 1) * share}" for i in range(cores)]
    login = {"user": "default", "password": "", "driver": "com.clickhouse.jdbc.ClickHouseDriver"}
    frame = spark.read.jdbc("jdbc:clickhouse:" + url, table, predicates=ranges, properties=login)
    writer = frame.drop("day").write.mode("append").format(file_format)
    writer.options(**dict(option.split("=", 1) for option in options)).save(directory)


if __name__ == "__main__":
    export(*sys.argv[1:])
