"""Write Parquet files that hold boards. We have our own writer because pyarrow's takes many times as long."""
