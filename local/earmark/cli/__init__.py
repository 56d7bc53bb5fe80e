"""Thin commands. They import their work late, so that --help is instant."""
