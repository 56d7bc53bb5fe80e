"""A loaded model: recording and text in, assessment out."""
