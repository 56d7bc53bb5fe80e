"""The flat-start HMM, and what departures from the text cost."""

from earmark.config import Count, Natural, Section, Weight


class AlignSettings(Section, frozen=True):
    rounds: Count = 14
    encoder_components: Natural = 24  # of each layer; 0 aligns on PLP alone
    max_utterances: Count = 1500  # sampled from train to estimate the HMM
    lag_frames: Natural = 0  # taken off the times that the scorer shows; a model that learnt in rooms is late


class DecodingPenalties(Section, frozen=True):
    """What it costs, in nats, for a reader to depart from the text."""

    skip_cost: Weight = 50.0
    restart_cost: Weight = 40.0  # to go back in the text, from the end of a word or from within it
    further_skip_cost: Weight = 1.0  # for each word after the first, forward or back
    filler_cost: Weight = 25.0
    filler_frame_cost: Weight = 4.0
    shortest_filler_frames: Count = 15
    garbled_frame_cost: Weight = 2.0  # a word that fits worse than this keeps the extra sounds beside it
    longest_garble_frames: Natural = 100

    @property
    def clear_frame_cost(self) -> float:
        """A word that fits better than this was surely said."""
        return self.garbled_frame_cost / 2
