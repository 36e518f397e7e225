"""Write the `sbatch` commands that submit shards as the elements of Slurm job arrays."""

import shlex
from collections.abc import Iterable, Sequence
from itertools import groupby

from queens_jobs.model.shards import Shard

_LAST_ELEMENT = 1000  # the highest array index that Slurm's default MaxArraySize allows


def ranges_text(numbers: Iterable[int]) -> str:
    """Return ascending numbers as the text that `sbatch --array=` takes: 1, 2, 3 and 7 become "1-3,7"."""
    texts = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        texts.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}")
    return ",".join(texts)


def sbatch_lines(shards: Sequence[Shard], folder: str, job: Sequence[str]) -> list[str]:
    """Return shell lines that submit `shards`, which are in ascending order, into subdirectories of `folder`.

    `job` has the words of the job's command. Shards above 1000 go into further arrays, with an --offset to each index.
    """
    lines = []
    for offset, some in groupby(shards, lambda shard: (shard.number - 1) // _LAST_ELEMENT * _LAST_ELEMENT):
        elements = ranges_text(shard.number - offset for shard in some)
        arguments = shlex.join([*(["--offset", str(offset)] if offset else []), str(shards[0].of), folder, *job])
        lines.append(f"queens template array.sbatch | sbatch --array={elements} /dev/stdin {arguments}")
    return lines
