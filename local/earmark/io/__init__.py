"""Files in and out: audio, downloads, the model hub, TextGrids and Kaldi tables."""
