"""What the scores mean to a learner and a teacher: IPA, letters, advice and summaries, made once for every output."""
