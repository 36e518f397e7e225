import pytest

from queens_core.colour_split import cost_model
from queens_core.colour_split.quarters import quarter_size
from queens_core.problem import ODD


@pytest.fixture(params=["search", "search by lines", "slices", "slices that share 3"])
def either_fill(request, monkeypatch):
    """Run the test once for each way to fill a table, and force that way wherever it can be used."""

    def way(split, k, colour):
        odd = quarter_size(split, k, colour, ODD)
        shared = 3 if "share" in request.param else 0
        by_slices = request.param.startswith("slices") and 0 < odd.queens < 8
        return cost_model.Way(by_slices, min(shared, odd.queens) if by_slices else 0, 1)

    monkeypatch.setattr(cost_model, "cheapest_way", way)
    if request.param == "search by lines":
        monkeypatch.setattr(cost_model, "_KEEP_AT_MOST", 0)
