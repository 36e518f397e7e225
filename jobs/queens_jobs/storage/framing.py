"""The framing of a Parquet file of required int8 columns: page headers, row groups and the footer.

Structs, fields and constants have the names and numbers of `parquet.thrift` in the Parquet specification.
A column chunk is one dictionary page and one data page.
"""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from queens_jobs.storage.thrift import BINARY, BOOL, I8, I32, I64, STRING, STRUCT, list_of, struct

MAGIC = b"PAR1"
INT32 = 1  # Type
REQUIRED = 0  # FieldRepetitionType
INT_8 = 15  # ConvertedType
PLAIN, RLE, RLE_DICTIONARY = 0, 3, 8  # Encoding
ZSTD = 6  # CompressionCodec
DATA_PAGE, DICTIONARY_PAGE = 0, 2  # PageType

Statistics = struct(max=(1, BINARY), min=(2, BINARY), null_count=(3, I64), max_value=(5, BINARY), min_value=(6, BINARY))
IntType = struct(bitWidth=(1, I8), isSigned=(2, BOOL))
LogicalType = struct(INTEGER=(10, STRUCT))
SchemaElement = struct(
    type=(1, I32),
    repetition_type=(3, I32),
    name=(4, STRING),
    num_children=(5, I32),
    converted_type=(6, I32),
    logicalType=(10, STRUCT),
)
DataPageHeader = struct(
    num_values=(1, I32), encoding=(2, I32), definition_level_encoding=(3, I32), repetition_level_encoding=(4, I32)
)
DictionaryPageHeader = struct(num_values=(1, I32), encoding=(2, I32))
PageHeader = struct(
    type=(1, I32),
    uncompressed_page_size=(2, I32),
    compressed_page_size=(3, I32),
    crc=(4, I32),
    data_page_header=(5, STRUCT),
    dictionary_page_header=(7, STRUCT),
)
KeyValue = struct(key=(1, STRING), value=(2, STRING))
SortingColumn = struct(column_idx=(1, I32), descending=(2, BOOL), nulls_first=(3, BOOL))
ColumnMetaData = struct(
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
ColumnChunk = struct(file_offset=(2, I64), meta_data=(3, STRUCT))
RowGroup = struct(
    columns=(1, list_of(STRUCT)),
    total_byte_size=(2, I64),
    num_rows=(3, I64),
    sorting_columns=(4, list_of(STRUCT)),
    file_offset=(5, I64),
    total_compressed_size=(6, I64),
)
TypeDefinedOrder = struct()
ColumnOrder = struct(TYPE_ORDER=(1, STRUCT))
FileMetaData = struct(
    version=(1, I32),
    schema=(2, list_of(STRUCT)),
    num_rows=(3, I64),
    row_groups=(4, list_of(STRUCT)),
    key_value_metadata=(5, list_of(STRUCT)),
    created_by=(6, STRING),
    column_orders=(7, list_of(STRUCT)),
)

_CREATED_BY = "queens version 1"  # of this writer, so that a part's bytes do not change with each release
_VALUE_BYTES = 4


class Column(NamedTuple):
    """The bodies of a column chunk's pages, not yet compressed."""

    dictionary: bytes  # the values, rising
    indices: memoryview


class _Page(NamedTuple):
    header: bytes
    body: bytes
    compressed_size: int  # both sizes include the header
    uncompressed_size: int


def _new_codec() -> pa.Codec:
    return pa.Codec("zstd", compression_level=1)


def _page(codec: pa.Codec, page_type: int, body: bytes | memoryview, **own_header: bytes) -> _Page:
    compressed = codec.compress(body, asbytes=True)
    crc = zlib.crc32(compressed)
    header = PageHeader(
        type=page_type,
        uncompressed_page_size=len(body),
        compressed_page_size=len(compressed),
        crc=crc if crc < 1 << 31 else crc - (1 << 32),
        **own_header,
    )
    return _Page(header, compressed, len(header) + len(compressed), len(header) + len(body))


@lru_cache(1024)
def _dictionary_page(dictionary: bytes) -> _Page:
    header = DictionaryPageHeader(num_values=len(dictionary) // _VALUE_BYTES, encoding=PLAIN)
    return _page(_new_codec(), DICTIONARY_PAGE, dictionary, dictionary_page_header=header)


@lru_cache(1024)
def _statistics(least: bytes, most: bytes) -> bytes:
    return Statistics(max=most, min=least, null_count=0, max_value=most, min_value=least)  # old readers know max, min


class FileWriter:
    """Writes row groups as they come, and never seeks. The file is readable only after `finish`."""

    def __init__(self, sink: BinaryIO, names: Sequence[str], sorted_columns: int) -> None:
        """The rows must be sorted by the first `sorted_columns` columns."""
        self._sink, self._names, self._codec = sink, names, _new_codec()
        self._sorting = [
            SortingColumn(column_idx=index, descending=False, nulls_first=False) for index in range(sorted_columns)
        ]
        self._row_groups: list[bytes] = []
        self.rows = 0
        self._offset = len(MAGIC)
        sink.write(MAGIC)

    def add_row_group(self, rows: int, columns: Sequence[Column]) -> None:
        data_header = DataPageHeader(
            num_values=rows, encoding=RLE_DICTIONARY, definition_level_encoding=RLE, repetition_level_encoding=RLE
        )
        start, uncompressed_size, chunks = self._offset, 0, []
        for name, column in zip(self._names, columns, strict=True):
            dictionary = _dictionary_page(column.dictionary)
            data = _page(self._codec, DATA_PAGE, column.indices, data_page_header=data_header)
            meta_data = ColumnMetaData(
                type=INT32,
                encodings=(PLAIN, RLE, RLE_DICTIONARY),
                path_in_schema=(name,),
                codec=ZSTD,
                num_values=rows,
                total_uncompressed_size=dictionary.uncompressed_size + data.uncompressed_size,
                total_compressed_size=dictionary.compressed_size + data.compressed_size,
                data_page_offset=self._offset + dictionary.compressed_size,
                dictionary_page_offset=self._offset,
                statistics=_statistics(column.dictionary[:_VALUE_BYTES], column.dictionary[-_VALUE_BYTES:]),
            )
            chunks.append(ColumnChunk(file_offset=0, meta_data=meta_data))
            self._sink.write(dictionary.header + dictionary.body + data.header)
            self._sink.write(data.body)
            self._offset += dictionary.compressed_size + data.compressed_size
            uncompressed_size += dictionary.uncompressed_size + data.uncompressed_size
        order = {"sorting_columns": self._sorting} if self._sorting else {}
        self._row_groups.append(
            RowGroup(
                columns=chunks,
                total_byte_size=uncompressed_size,
                num_rows=rows,
                **order,
                file_offset=start,
                total_compressed_size=self._offset - start,
            )
        )
        self.rows += rows

    def finish(self, metadata: Mapping[str, str]) -> None:
        int8 = LogicalType(INTEGER=IntType(bitWidth=8, isSigned=True))
        leaves = [
            SchemaElement(type=INT32, repetition_type=REQUIRED, name=name, converted_type=INT_8, logicalType=int8)
            for name in self._names
        ]
        footer = FileMetaData(
            version=1,
            schema=[SchemaElement(name="schema", num_children=len(leaves)), *leaves],
            num_rows=self.rows,
            row_groups=self._row_groups,
            key_value_metadata=[KeyValue(key=key, value=value) for key, value in metadata.items()],
            created_by=_CREATED_BY,
            column_orders=[ColumnOrder(TYPE_ORDER=TypeDefinedOrder())] * len(leaves),
        )
        self._sink.write(footer + len(footer).to_bytes(4, "little") + MAGIC)
