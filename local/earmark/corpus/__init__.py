"""Audio, text, lexicons and ratings, and the files that hold them."""
