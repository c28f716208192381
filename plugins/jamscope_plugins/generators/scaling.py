"""Settings that may be measured against the radar, so that a type suits a radar of any size."""

import attrs

from jamscope.plugin import Scene


@attrs.frozen(kw_only=True)
class Scalable:
    """If it is `scaled`, its times are in pulse widths and its frequencies in radar bandwidths."""

    scaled: bool = False

    def time_unit(self, scene: Scene) -> float:
        """In seconds."""
        return scene.radar.width if self.scaled else 1.0

    def frequency_unit(self, scene: Scene) -> float:
        """In hertz."""
        return scene.radar.bandwidth if self.scaled else 1.0
