"""The tickets that decide whether a job that was sent ahead is started or taken back."""

import os


class Tickets:
    """A pipe that holds one byte for each job that a worker has been sent and has not started.

    The worker takes a ticket before each job, and passes over the job if there is none. The pool
    takes tickets to get jobs back. The kernel gives each byte to one reader, so no job is both
    started and taken back, and neither process has to wait for the other.
    """

    def __init__(self) -> None:
        self.descriptor, self._write_end = os.pipe()
        os.set_blocking(self.descriptor, False)

    def issue(self) -> None:
        os.write(self._write_end, b".")

    def close(self) -> None:
        os.close(self.descriptor)
        os.close(self._write_end)


def take_tickets(descriptor: int, most: int) -> int:
    """Take up to `most` tickets, without waiting for any, and return how many there were."""
    try:
        return len(os.read(descriptor, most))
    except BlockingIOError:
        return 0
