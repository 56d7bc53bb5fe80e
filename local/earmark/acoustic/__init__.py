"""The hybrid HMM: graphs, Viterbi, flat start, the posterior network and GOP."""
