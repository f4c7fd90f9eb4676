"""Runs ClickHouse's own engine, libchdb, as a server.

Usage: chdb.py LIBRARY [clickhouse-local flags]
"""

import ctypes
import mmap
import os
import struct
import sys

# The listeners live only as long as the query does.
SERVE = """SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
SELECT sleepEachRow(1) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null"""

libc = ctypes.CDLL(None, use_errno=True)
libc.memmem.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]
libc.memmem.restype = ctypes.c_void_p
libc.mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def find(library_path: str, pattern: bytes, relocated: bool) -> int:
    """Returns the address of pattern in the loaded library's read-only data. The relocated tables come last."""
    with open("/proc/self/maps") as maps:
        regions = [line.split() for line in maps if line.rstrip().endswith(os.path.realpath(library_path))]
    for span, access, *_ in reversed(regions) if relocated else regions:
        start, end = (int(address, 16) for address in span.split("-"))
        if access == "r--p" and (found := libc.memmem(start, end - start, pattern, len(pattern))):
            return int(found)
    raise LookupError(f"{library_path} is not the pinned build")


def survive_failed_connections(library_path: str) -> None:
    """Makes the engine drop a failed connection, as clickhouse-server does.

    clickhouse-local's KillingErrorHandler aborts the process instead, on a wrong password or a client that is killed.
    No setting turns it off, so its three exception methods are replaced, in memory, by a function that does nothing.
    """
    word = struct.calcsize("P")
    name = find(library_path, b"19KillingErrorHandler\0", relocated=False)
    type_info = find(library_path, struct.pack("P", name), relocated=True) - word
    # A vtable holds an offset, the type, two destructors, and then the methods.
    methods = find(library_path, struct.pack("PP", 0, type_info), relocated=True) + 4 * word
    page = methods - methods % mmap.PAGESIZE
    if libc.mprotect(page, methods + 3 * word - page, mmap.PROT_READ | mmap.PROT_WRITE):
        raise OSError(ctypes.get_errno(), "mprotect failed")
    (ctypes.c_void_p * 3).from_address(methods)[:] = [ctypes.cast(libc.getpid, ctypes.c_void_p).value] * 3


def serve(library_path: str, flags: list[str]) -> str:
    """Serves until the engine stops, and returns its last error."""
    library = ctypes.CDLL(library_path)
    survive_failed_connections(library_path)
    library.chdb_query_cmdline.restype = ctypes.c_void_p
    library.chdb_result_error.argtypes = [ctypes.c_void_p]
    library.chdb_result_error.restype = ctypes.c_char_p

    args = [arg.encode() for arg in ["clickhouse", *flags, "--query=" + SERVE]]
    result = library.chdb_query_cmdline(len(args), (ctypes.c_char_p * len(args))(*args))
    error: bytes = library.chdb_result_error(result) or b"ClickHouse stopped"
    return error.decode()


if __name__ == "__main__":
    sys.exit(serve(sys.argv[1], sys.argv[2:]))
