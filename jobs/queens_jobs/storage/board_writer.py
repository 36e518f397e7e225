"""Write boards as Parquet. The bytes depend on the rows alone: not on the engine, the CPU or how the rows arrive."""

import json
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np

from queens_core.blocks import Block
from queens_jobs.storage.framing import Column, FileWriter
from queens_jobs.storage.pages import PADDING, Pages, new_pages, pack
from queens_jobs.storage.parts import FIRST_ROWS, ROW_GROUP, column_names


def write_boards(sink: BinaryIO, n: int, with_orbit: bool, blocks: Iterable[Block], in_order: bool = True) -> int:
    """Write a whole file, and return its number of rows. With `in_order`, it declares that the boards are sorted."""
    names = column_names(n, with_orbit)
    writer = FileWriter(sink, names, sorted_columns=n if in_order else 0)
    group, pages = np.empty((len(names), ROW_GROUP + PADDING), np.int8), new_pages(len(names), ROW_GROUP)
    first_rows = []
    for rows in _refill(group, blocks):
        first_rows.append(group[:n, 0].tolist())
        pack(group, rows, pages)
        writer.add_row_group(rows, _columns(pages))
    writer.finish({FIRST_ROWS: json.dumps(first_rows, separators=(",", ":"))})
    return writer.rows


def _refill(group: Block, blocks: Iterable[Block]) -> Iterator[int]:
    """Put each row group in turn into `group`, and yield its number of rows."""
    filled = 0
    for block in blocks:
        while block.shape[1]:
            taken = min(block.shape[1], ROW_GROUP - filled)
            group[:, filled : filled + taken] = block[:, :taken]
            block, filled = block[:, taken:], filled + taken
            if filled == ROW_GROUP:
                yield filled
                filled = 0
    if filled:
        yield filled


def _columns(pages: Pages) -> list[Column]:
    sizes = zip(pages.dictionary_sizes.tolist(), pages.body_sizes.tolist(), strict=True)
    return [
        Column(pages.dictionaries[line, :values].tobytes(), pages.bodies[line, :length].data)
        for line, (values, length) in enumerate(sizes)
    ]
