"""The crowd-votes paper's study: can pronunciation scores tell which clips a crowd voted down?"""
