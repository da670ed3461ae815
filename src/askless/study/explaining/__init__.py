"""Why a row has its decision: the cells and words that moved it, and the labelled rows that are like it."""
