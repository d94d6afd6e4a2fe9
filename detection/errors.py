"""The failures that a caller is expected to handle."""


class TooLittleHistory(ValueError):
    """There are too few samples to learn what is usual."""

    def __init__(self, needed: int, found: int) -> None:
        super().__init__(needed, found)
        self.needed = needed
        self.found = found

    def __str__(self) -> str:
        return f"Training needs at least {self.needed} samples with a reading, and there are {self.found}."


class Unavailable(RuntimeError):
    """The chosen device or MIC backend does not exist on this machine."""
