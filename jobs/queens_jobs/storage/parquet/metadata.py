"""Assemble a Parquet file from encoded pages: compress them, and write the page headers and the footer.

All columns hold integers and have no nulls. Each column chunk (one column of one row group) consists of one dictionary
page and one data page, whose bodies come from `pages.py`. The structs, fields and constants have the same names and
numbers as in `parquet.thrift` in the Parquet specification.
"""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from queens_jobs.storage.parquet.thrift import BINARY, BOOL, I8, I32, I64, STRING, STRUCT, Struct, integer, list_of

MAGIC = b"PAR1"
INT32 = 1  # Type
REQUIRED = 0  # FieldRepetitionType
INT_BY_BITS = {8: 15, 16: 16}  # ConvertedType: INT_8 and INT_16
PLAIN, RLE, RLE_DICTIONARY = 0, 3, 8  # Encoding
ZSTD = 6  # CompressionCodec
DATA_PAGE, DICTIONARY_PAGE = 0, 2  # PageType

Statistics = Struct(max=(1, BINARY), min=(2, BINARY), null_count=(3, I64), max_value=(5, BINARY), min_value=(6, BINARY))
IntType = Struct(bitWidth=(1, I8), isSigned=(2, BOOL))
LogicalType = Struct(INTEGER=(10, STRUCT))
SchemaElement = Struct(
    type=(1, I32),
    repetition_type=(3, I32),
    name=(4, STRING),
    num_children=(5, I32),
    converted_type=(6, I32),
    logicalType=(10, STRUCT),
)
DataPageHeader = Struct(
    num_values=(1, I32), encoding=(2, I32), definition_level_encoding=(3, I32), repetition_level_encoding=(4, I32)
)
DictionaryPageHeader = Struct(num_values=(1, I32), encoding=(2, I32))
PageHeader = Struct(
    type=(1, I32),
    uncompressed_page_size=(2, I32),
    compressed_page_size=(3, I32),
    crc=(4, I32),
    data_page_header=(5, STRUCT),
    dictionary_page_header=(7, STRUCT),
)
KeyValue = Struct(key=(1, STRING), value=(2, STRING))
SortingColumn = Struct(column_idx=(1, I32), descending=(2, BOOL), nulls_first=(3, BOOL))
ColumnMetaData = Struct(
    type=(1, I32),
    encodings=(2, list_of(I32)),
    path_in_schema=(3, list_of(STRING)),
    codec=(4, I32),
    num_values=(5, I64),
    total_uncompressed_size=(6, I64),
    total_compressed_size=(7, I64),
    data_page_offset=(9, I64),
    dictionary_page_offset=(11, I64),
    statistics=(12, STRUCT),
)
ColumnChunk = Struct(file_offset=(2, I64), meta_data=(3, STRUCT))
RowGroup = Struct(
    columns=(1, list_of(STRUCT)),
    total_byte_size=(2, I64),
    num_rows=(3, I64),
    sorting_columns=(4, list_of(STRUCT)),
    file_offset=(5, I64),
    total_compressed_size=(6, I64),
)
TypeDefinedOrder = Struct()
ColumnOrder = Struct(TYPE_ORDER=(1, STRUCT))
FileMetaData = Struct(
    version=(1, I32),
    schema=(2, list_of(STRUCT)),
    num_rows=(3, I64),
    row_groups=(4, list_of(STRUCT)),
    key_value_metadata=(5, list_of(STRUCT)),
    created_by=(6, STRING),
    column_orders=(7, list_of(STRUCT)),
)

# This is the version of the writer and not of the package, so that a part's bytes do not change with each release.
_CREATED_BY = "queens version 2"
_VALUE_BYTES = 4  # Parquet stores even 8-bit and 16-bit integers as INT32
# LZ4 and Snappy make files twice as large. A codec keeps no state between calls, so threads can share it.
_ZSTD = pa.Codec("zstd", compression_level=1)
_COLUMN_CHUNK = ColumnChunk.template(file_offset=0, meta_data=...)
_PAGE_HEADER_FOR_DATA = PageHeader.template(
    type=DATA_PAGE, uncompressed_page_size=..., compressed_page_size=..., crc=..., data_page_header=...
)
_DATA_PAGE_HEADER = DataPageHeader.template(
    num_values=..., encoding=RLE_DICTIONARY, definition_level_encoding=RLE, repetition_level_encoding=RLE
)
_PAGE_HEADER_FOR_DICTIONARY = PageHeader.template(
    type=DICTIONARY_PAGE, uncompressed_page_size=..., compressed_page_size=..., crc=..., dictionary_page_header=...
)


class _Dictionary(NamedTuple):
    page: bytes  # the page header, followed by the compressed values
    uncompressed_size: int  # the bytes of the header and the values before compression
    statistics: bytes  # the encoded `Statistics` struct, with the chunk's minimum and maximum


def _page_header(template: bytes, size: int, compressed: bytes, own_header: bytes) -> bytes:
    """Fill in a `PageHeader`, given the page's uncompressed `size` and its encoded data or dictionary header."""
    crc = zlib.crc32(compressed)
    signed_crc = crc if crc < 1 << 31 else crc - (1 << 32)
    return template % (integer(size), integer(len(compressed)), integer(signed_crc), own_header)


@lru_cache(4096)
def _dictionary(values: bytes) -> _Dictionary:
    """Build the dictionary page for `values`, a chunk's distinct values as little-endian int32 in ascending order."""
    body = _ZSTD.compress(values, asbytes=True)
    header = _page_header(
        _PAGE_HEADER_FOR_DICTIONARY, len(values), body, _dictionary_header(len(values) // _VALUE_BYTES)
    )
    statistics = _statistics(values[:_VALUE_BYTES], values[-_VALUE_BYTES:])
    return _Dictionary(header + body, len(header) + len(values), statistics)


@cache
def _dictionary_header(num_values: int) -> bytes:
    return DictionaryPageHeader(num_values=num_values, encoding=PLAIN)


@cache
def _statistics(least: bytes, most: bytes) -> bytes:
    return Statistics(max=most, min=least, null_count=0, max_value=most, min_value=least)  # old readers use max, min


@cache
def _meta_data_template(name: str) -> bytes:
    return ColumnMetaData.template(
        type=INT32,
        encodings=[PLAIN, RLE, RLE_DICTIONARY],
        path_in_schema=[name],
        codec=ZSTD,
        num_values=...,
        total_uncompressed_size=...,
        total_compressed_size=...,
        data_page_offset=...,
        dictionary_page_offset=...,
        statistics=...,
    )


@cache
def _ascending(column_idx: int) -> bytes:
    return SortingColumn(column_idx=column_idx, descending=False, nulls_first=False)


@cache
def _column(name: str, bits: int) -> bytes:
    logical, converted = LogicalType(INTEGER=IntType(bitWidth=bits, isSigned=True)), INT_BY_BITS[bits]
    return SchemaElement(type=INT32, repetition_type=REQUIRED, name=name, converted_type=converted, logicalType=logical)


class FileWriter:
    """A writer of one Parquet file, which writes each row group at once, never seeks, and leaves `sink` open."""

    def __init__(self, sink: BinaryIO, names: Sequence[str], bits: int, sorted_columns: int) -> None:
        """Begin a file of 8-bit or 16-bit integers. It declares `sorted_columns` without checking the order."""
        self._sink, self._names, self._bits = sink, names, bits
        self._order = {"sorting_columns": list(map(_ascending, range(sorted_columns)))} if sorted_columns else {}
        self._row_groups: list[bytes] = []
        self.rows = 0
        self._offset = len(MAGIC)
        sink.write(MAGIC)

    def add_row_group(self, rows: int, dictionaries: Sequence[bytes], indices: Sequence[memoryview]) -> None:
        """Compress and write a row group, given each column's two page bodies as `pages.pack` encodes them."""
        # Compressing evicts the CPU's caches, so all data pages are compressed first, and not inside the loop below.
        bodies = [_ZSTD.compress(column, asbytes=True) for column in indices]
        num_values = integer(rows)
        data_page_header = _DATA_PAGE_HEADER % num_values
        start, total_byte_size, chunks, pieces = self._offset, 0, [], []
        for name, values, size, body in zip(self._names, dictionaries, map(len, indices), bodies, strict=True):
            dictionary, header = _dictionary(values), _page_header(_PAGE_HEADER_FOR_DATA, size, body, data_page_header)
            total_uncompressed_size = dictionary.uncompressed_size + len(header) + size
            total_compressed_size = len(dictionary.page) + len(header) + len(body)
            meta_data = _meta_data_template(name) % (
                num_values,
                integer(total_uncompressed_size),
                integer(total_compressed_size),
                integer(self._offset + len(dictionary.page)),
                integer(self._offset),
                dictionary.statistics,
            )
            chunks.append(_COLUMN_CHUNK % meta_data)
            pieces += [dictionary.page, header, body]
            self._offset += total_compressed_size
            total_byte_size += total_uncompressed_size
        self._row_groups.append(
            RowGroup(
                columns=chunks,
                total_byte_size=total_byte_size,
                num_rows=rows,
                **self._order,
                file_offset=start,
                total_compressed_size=self._offset - start,
            )
        )
        self.rows += rows
        self._sink.write(b"".join(pieces))

    def finish(self, metadata: Mapping[str, str]) -> None:
        """Write the footer, without which the file cannot be read."""
        columns = [_column(name, self._bits) for name in self._names]
        footer = FileMetaData(
            version=1,
            schema=[SchemaElement(name="schema", num_children=len(self._names)), *columns],
            num_rows=self.rows,
            row_groups=self._row_groups,
            key_value_metadata=[KeyValue(key=key, value=value) for key, value in metadata.items()],
            created_by=_CREATED_BY,
            column_orders=[ColumnOrder(TYPE_ORDER=TypeDefinedOrder())] * len(self._names),
        )
        self._sink.write(footer + len(footer).to_bytes(4, "little") + MAGIC)
