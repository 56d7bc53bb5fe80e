"""A learner beside an expert, character by character (Hjortnæs, Dakota, Kübler and Tyers)."""
