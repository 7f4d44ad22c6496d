"""What the user may say about new audio or rows."""

from dataclasses import dataclass
from pathlib import Path

from rulesys.dataset.profile import DataProfile
from rulesys.errors import RulesysError
from rulesys.spec.shipped import check_pattern


@dataclass(frozen=True)
class InputOptions:
    """What the user may say about new audio.

    `labels` is an annotation, a folder of them or a label table. With `events`, the segments are
    GTD's events; `within` then keeps those inside intervals with these labels. `fields` replaces
    the model's `data.fields`.
    """

    speaker: str | None = None
    labels: Path | None = None
    tier: str | None = None
    channel: int | str | None = None
    every_interval: bool = False
    events: bool = False
    within: tuple[str, ...] = ()
    skip_bad_files: bool = False
    fields: str | None = None

    @property
    def finds_events(self) -> bool:
        return self.events or bool(self.within)

    @property
    def reads_annotations(self) -> bool:
        return bool(self.within) or not self.events

    def check(self, profile: DataProfile) -> None:
        """Refuse what this model could only ignore."""
        if self.fields and not profile.reads_audio:
            raise RulesysError("--fields is for recordings", remedy="Leave it out.")
        check_pattern(self.fields)
        if profile.reads_audio and profile.selection.unit == "segment":
            return
        for name in ("labels", "tier", "every_interval", "events", "within"):
            if getattr(self, name):
                unit = "frame" if profile.reads_audio else "row"
                message = f"--{name.replace('_', '-')} is for models of segments"
                raise RulesysError(message, remedy=f"This one labels every {unit}; leave it out.")
