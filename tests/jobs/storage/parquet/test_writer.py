"""Our Parquet writer against readers that share no code with it."""

import io
import json

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest

from queens_jobs.storage.parquet.writer import write_boards
from queens_jobs.storage.parts import ROW_GROUP, board_schema

LENGTHS = [0, 1, 2, 7, 8, 9, 63, 64, 65, 127, 1001, 4096, ROW_GROUP - 1, ROW_GROUP, 2 * ROW_GROUP + 3]


def written(blocks, n, **options):
    sink = io.BytesIO()
    write_boards(sink, n, False, blocks, **options)
    return sink.getvalue()


def random_columns(rows, draw):
    """For each number of different values: noise, runs about as long as the writer's threshold, and long runs."""
    columns = []
    for size in (1, 2, 15, 16, 17, 32):
        for mean_run in (1, 4, 300):
            values = draw.choice(33, size, replace=False)  # `export --one-based` reaches 32
            run_of_row = np.cumsum(draw.random(rows) < 1 / mean_run)
            columns.append(values[draw.integers(size, size=rows + 1)[run_of_row]])
    columns.append(draw.integers(-128, 128, rows))
    columns.append(np.arange(rows) == rows - 1)
    return np.array(columns, np.int8)


@pytest.mark.parametrize("rows", LENGTHS)
def test_any_columns_round_trip_with_true_statistics(rows):
    columns = random_columns(rows, np.random.default_rng(rows))
    part = pq.ParquetFile(io.BytesIO(written([columns], len(columns), in_order=False)), page_checksum_verification=True)
    assert part.schema_arrow.equals(board_schema(len(columns), False))
    assert np.array_equal([column.to_numpy() for column in part.read().columns], columns)

    groups = [columns[:, start : start + ROW_GROUP] for start in range(0, rows, ROW_GROUP)]
    assert (part.metadata.num_rows, part.num_row_groups) == (rows, len(groups))
    assert json.loads(part.metadata.metadata[b"queens.first_rows"]) == [group[:, 0].tolist() for group in groups]
    for index, group in enumerate(groups):
        for line, column in enumerate(group):
            stated = part.metadata.row_group(index).column(line).statistics
            assert (stated.min, stated.max, stated.null_count) == (column.min(), column.max(), 0)


def test_the_bytes_do_not_depend_on_how_rows_arrive():
    draw = np.random.default_rng(1)
    columns = random_columns(ROW_GROUP + 77, draw)
    pieces = np.split(columns, np.sort(draw.integers(ROW_GROUP + 77, size=40)), axis=1)
    assert written([columns[:, :0], *pieces], len(columns)) == written([columns], len(columns))


def test_a_changed_page_fails_its_checksum():
    content = bytearray(written([np.random.default_rng(2).integers(16, size=(1, 1000), dtype=np.int8)], 1))
    content[300] ^= 1
    with pytest.raises(OSError, match="CRC"):
        pq.ParquetFile(io.BytesIO(content), page_checksum_verification=True).read()


def test_parts_declare_only_their_first_column_sorted(finished_run):
    part = pq.ParquetFile(finished_run(8, tasks=1) / "data/part-0000000.parquet")
    assert part.metadata.row_group(0).sorting_columns == (pq.SortingColumn(0),)


def test_duckdb_skips_the_row_groups_that_statistics_rule_out(finished_run, tmp_path):
    """With the other row groups wiped, only a reader that skips them can answer."""
    part = finished_run(16, tasks=1) / "data/part-0000000.parquet"
    metadata, content = pq.read_metadata(part), bytearray(part.read_bytes())
    openings = pq.ParquetFile(part).read(["q0", "q1"]).to_pandas()
    matching = np.flatnonzero((openings.q0 == 3) & (openings.q1 == 7))
    wiped = [group for group in range(metadata.num_row_groups) if group < matching[0] // ROW_GROUP]
    assert len(wiped) >= 2
    for group in map(metadata.row_group, wiped):
        for chunk in map(group.column, range(group.num_columns)):
            start, size = chunk.dictionary_page_offset, chunk.total_compressed_size
            content[start : start + size] = bytes(size)
    (tmp_path / "wiped.parquet").write_bytes(content)

    table = duckdb.read_parquet(str(tmp_path / "wiped.parquet"), hive_partitioning=False)
    assert len(table.filter("q0 = 3 AND q1 = 7").fetchall()) == len(matching)
    with pytest.raises(duckdb.Error):
        table.filter("q5 = 3 AND q6 = 7").fetchall()
