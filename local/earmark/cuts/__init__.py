"""lhotse manifests and CutSets, as the stages hand them to each other."""
