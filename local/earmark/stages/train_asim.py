"""Stage 7 for an ASIM variant."""

from pathlib import Path

from earmark.asim.experiment import run_experiment
from earmark.asim.native import read_spliced
from earmark.asim.settings import AsimSettings
from earmark.corpus.phones import PhoneSet
from earmark.cuts.aligned import PHONES
from earmark.evaluation.labelled import read_labelled, reported_splits
from earmark.evaluation.settings import LabelSettings
from earmark.stages.record import SCRATCH
from earmark.training.hardware import keep_freed_memory

_LARGE_LSTM = 8192  # windows times units, from which a layer's workspace passes the 32 MB that glibc would reuse


def train(
    name: str, settings: AsimSettings, labels: LabelSettings, data: Path, gop: Path, native: Path, out: Path
) -> None:
    phones, labelled = PhoneSet.read(data / PHONES), read_labelled(data, gop, labels)
    spliced = read_spliced(native, settings) if settings.pretraining_epochs else None
    if settings.batch_size * settings.lstm_size >= _LARGE_LSTM:
        keep_freed_memory()
    run_experiment(name, settings, phones, labelled, reported_splits(labels), out / SCRATCH, out, spliced)
