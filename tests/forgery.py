"""Tamper with a run's files, and make its records and manifest match, to test what `verify` can still detect."""

import hashlib
import json
from collections import Counter

import pyarrow as pa

from queens_core.sums import add_up
from queens_jobs.methods import summarise
from queens_jobs.storage import parts
from queens_jobs.storage.layout import part_path, read_plan
from queens_jobs.storage.manifest import read_ledger, write_manifest
from queens_jobs.storage.stores import LocalStore
from support import journal_records


def edit_json(file, change):
    """Rewrite a JSON file after calling `change` on its parsed contents, which `change` modifies in place."""
    document = json.loads(file.read_text())
    change(document)
    file.write_text(json.dumps(document))


def rewrite_journal(run, records):
    """Replace the run's whole journal with one file that holds `records`."""
    files = sorted(run.glob("_journal/*"))
    for file in files:
        file.unlink()
    files[0].write_text("".join(json.dumps(record) + "\n" for record in records))


def cover_up(run, task, **fields):
    """Update a task's record, and then the manifest, to match the size and hash of the task's changed part.

    `fields` are further keys to replace in the record.
    """
    content, store = (run / part_path(task)).read_bytes(), LocalStore(run)
    fields |= {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    rewrite_journal(run, [record | fields if record["task"] == task else record for record in journal_records(run)])
    (run / "_manifest.json").unlink()
    ledger = read_ledger(store, read_plan(store))
    ledger.sealed = True
    write_manifest(store, ledger, summarise(ledger))


def stored_terms(run, task):
    return parts.terms_in(parts.open_part(LocalStore(run), task).read())


def forge_terms(run, task, terms):
    """Replace the terms in a task's part, and make the task's record and the manifest agree with them."""
    with pa.OSFile(str(run / part_path(task)), "wb") as sink:
        parts.write_sums(sink, terms)
    cover_up(run, task, rows=len(terms), counts=Counter(add_up(terms)))
