"""Who is harsh, on which sounds, toward whom, and how sure we are."""

from earmark.audit.analysis import audit
from earmark.audit.ratings import ratings_of
from earmark.audit.results import Audit

__all__ = ["Audit", "audit", "ratings_of"]
