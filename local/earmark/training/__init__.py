"""What makes a model: the networks in torch, their data, the training loop, calibration and export."""
