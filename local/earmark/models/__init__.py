"""Networks that learn from assessors, and the loop that trains them."""
