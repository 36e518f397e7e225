"""Read and write the files of a run, on a local disk or in an object store. docs/format.md describes the files.

A "draft" is a local temporary file. Once it is complete, it is "published" under its real name in one step, so that a
file is either complete or absent.
"""
