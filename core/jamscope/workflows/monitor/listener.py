"""What a monitor tells."""

from jamscope.site.records import Run, Spectrum, Status, StoredEvent


class MonitorListener:
    """Is told what a monitor finds, as it finds it. Override what you need.

    The monitor waits for each call, so hand slow work to a thread.
    """

    def on_run(self, run: Run) -> None:
        """The first samples have come."""

    def on_begin(self, stored: StoredEvent) -> None:
        """An event has begun, and is in the store."""

    def on_end(self, stored: StoredEvent) -> None:
        """Each event that began ends, under the same id, unless the monitor is killed."""

    def on_status(self, status: Status) -> None:
        """Once a second, and when the state changes."""

    def on_spectrum(self, spectrum: Spectrum) -> None:
        """Ten times a second, while samples come."""
