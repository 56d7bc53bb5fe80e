"""Users' own corpora: a folder of audio with spreadsheets, a Kaldi data directory, or lhotse manifests."""
