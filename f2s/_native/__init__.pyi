def stop_threads(stop: bool) -> None:
    """While this is set, native work raises an error at its next check for Ctrl-C, in any thread."""

def release_memory() -> None:
    """Give freed memory back to the system."""
