"""How a corpus is read, checked and split."""

from earmark.config import Natural, Section, Share


class ManifestSettings(Section, frozen=True):
    allow_pipes: bool = False  # run wav.scp commands; only for a corpus that you trust


class ValidationSettings(Section, frozen=True):
    dev_share: Share = 0.16  # of the training speakers
    test_share: Share = 0.2  # of the speakers, where the corpus has no test set
    max_rejected_share: Share = 0.02
    lexicon: str = ""  # relative to the config file; its words override the English lexicon's
    seed: Natural = 0
