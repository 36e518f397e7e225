"""Finding solutions one by one, a row at a time: the engines, the regions that they search, and the size of a tree."""
