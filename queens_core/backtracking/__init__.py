"""Finding solutions by backtracking: the engines, the parts of the search tree, and estimates of the tree's size."""
