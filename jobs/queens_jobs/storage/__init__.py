"""Read and write the files of a run, on a local disk or in an object store. docs/format.md describes the files."""
