"""The compiled counter. Python calls `row_sets`, `ring_steps` and `half_turn`, and the first two call the rest."""
