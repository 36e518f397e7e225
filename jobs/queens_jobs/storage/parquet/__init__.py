"""Our own writer of Parquet files that hold boards. docs/architecture.md says why it is not pyarrow's."""
