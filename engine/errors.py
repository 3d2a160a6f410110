"""Failures that are not faults in the program."""


class UserError(Exception):
    """Input that can't be used. The message is for the user, and names the cause."""

    def __init__(self, message: str, flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag  # as in `Notice`


class Cancelled(Exception):
    """The job was called off through its `Progress`."""
