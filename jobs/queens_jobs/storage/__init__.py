"""Run directories, on a disk or in an object store. docs/format.md describes them."""
