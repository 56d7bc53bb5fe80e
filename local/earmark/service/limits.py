"""What one request may ask of the server."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    megabytes: int = 25  # of a whole request
    seconds: int = 120  # of its recording
    queue: int = 32  # requests that are uploading, waiting or being scored
    upload_seconds: float = 60.0

    @property
    def characters(self) -> int:
        """Of the text: twice what anyone could read in the time."""
        return 40 * self.seconds
