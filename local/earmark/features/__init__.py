"""Waveforms to frames: PLP, filter banks and frozen speech encoders."""
