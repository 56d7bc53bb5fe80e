"""`earmark serve`: the practice page, and scoring over HTTP."""
