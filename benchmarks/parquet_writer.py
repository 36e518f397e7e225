"""Compare our Parquet writer with pyarrow's, on the symmetry classes of one board size.

Both writers use the same encodings and the same codec.

    python benchmarks/parquet_writer.py 16
"""

import io
import sys
import time
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from measure import machine, print_header, print_row
from queens_core.backtracking.engines.lanes import ENGINE
from queens_core.symmetry.one_board import border_bounds
from queens_jobs.storage.parquet.writer import write_boards
from queens_jobs.storage.parts import ROW_GROUP, board_schema


def main() -> None:
    n = int(sys.argv[1])
    classes = np.hstack([array.copy() for array in ENGINE.arrays(n, border_bounds(n), True)])
    table = pa.table(list(classes), schema=board_schema(n, True))
    writers = {
        "ours": lambda sink: write_boards(sink, n, True, [classes]),
        "pyarrow": lambda sink: pq.write_table(table, sink, ROW_GROUP, compression="zstd", write_page_checksum=True),
    }
    seconds, sizes = {name: [] for name in writers}, {}
    for _ in range(7):
        for name, write in writers.items():
            sink, started = io.BytesIO(), time.process_time()
            write(sink)
            seconds[name].append(time.process_time() - started)
            sizes[name] = sink.tell()
    print(machine())
    print_header("Writer", "Seconds", "MB")
    for name in writers:
        print_row(name, f"{median(seconds[name]):.2f}", f"{sizes[name] / 1e6:.1f}")


if __name__ == "__main__":
    main()
