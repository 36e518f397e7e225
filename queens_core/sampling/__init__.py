"""Drawing solutions uniformly at random, either by random trials or from a full search.

A *trial* is the ordinary search, *thinned*: it tries each free square of a row only with a probability that is fixed
for that row. That probability is stored as the row's *chance*, a whole number out of CERTAIN (64). A *round* is a group
of trials that the kernel runs side by side. A *batch* is a fixed number of rounds, and its result depends only on the
seed and the batch's number.
"""
