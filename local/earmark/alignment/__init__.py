"""From frame scores to phones in time: graphs, Viterbi, decoding with skips and fillers, and GOP."""
