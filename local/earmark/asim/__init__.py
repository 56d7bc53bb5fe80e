"""Lopez Saenz's thesis on assessor bias, in its own order.

Chapter 3, the model       segments, network, outputs, detector
Chapter 4, the speaker     factors
Chapter 5, the assessor    network's L_A and L_b, analysis
Chapter 6, independence    dependence, information
Section 7.2, future work   pseudo_labels, selection, adversary, speaker_embedding
Pre-training               native
The experiments            settings, variants, experiment, model
The results                scoreboard, claims, figures, close_ups, plots
"""
