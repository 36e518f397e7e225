"""Write sizes, durations and counts for people to read."""


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB", "PB"):
        if size < 1000:
            return f"{size:.0f} {unit}" if unit == "bytes" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:,.1f} EB"


def duration_text(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def hours_text(hours: float) -> str:
    """Return rounded hours with no unit, such as "about 12". A short time is given twice: "about 0.5 (30.0 min)"."""
    if hours >= 10:
        return f"about {hours:,.0f}"
    if hours >= 2:
        return f"about {hours:.1f}"
    amount = f"about {hours:.2g}" if hours >= 0.01 else "under 0.01"
    return f"{amount} ({duration_text(hours * 3600)})"


def counted(count: int, one: str, several: str | None = None) -> str:
    """Return a count with its noun, such as "1 row" or "1,200 rows". `several` is an irregular plural."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"
