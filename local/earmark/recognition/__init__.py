"""The words of a recording that came with no text, from Whisper. It needs the `transcribe` extra."""
