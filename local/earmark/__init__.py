"""Judges second-language pronunciation, and measures how each human assessor is biased."""
