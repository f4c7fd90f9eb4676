"""Runs ClickHouse's own engine, libchdb, as a server.

Usage: chdb.py LIBRARY [clickhouse-local flags]
"""

import ctypes
import sys

# The listeners live only as long as the query does.
SERVE = """SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
SELECT sleepEachRow(1) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null"""


def serve(library_path: str, flags: list[str]) -> str:
    """Serves until the engine stops, and returns its last error."""
    library = ctypes.CDLL(library_path)
    library.chdb_query_cmdline.restype = ctypes.c_void_p
    library.chdb_result_error.argtypes = [ctypes.c_void_p]
    library.chdb_result_error.restype = ctypes.c_char_p

    args = [arg.encode() for arg in ["clickhouse", *flags, "--query=" + SERVE]]
    result = library.chdb_query_cmdline(len(args), (ctypes.c_char_p * len(args))(*args))
    error: bytes = library.chdb_result_error(result) or b"ClickHouse stopped"
    return error.decode()


if __name__ == "__main__":
    sys.exit(serve(sys.argv[1], sys.argv[2:]))
