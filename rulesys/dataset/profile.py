"""What a model keeps of the data that it learned from, so that new data is read alike."""

from dataclasses import dataclass

from rulesys.corpus.settings import Data
from rulesys.spec.settings import Selection


@dataclass(frozen=True, eq=False)
class DataProfile:
    """`fields` says whether each field that descriptors read is a number or a symbol.

    `depth` is how many parts the training files' names had, `vowels_only` whether the examples
    were all vowels, and `relative` whether values depend on a speaker's or recording's other rows.
    If they do, and speakers are found by folder, `pitch_gap` is how far one's recordings differed.
    """

    data: Data
    selection: Selection
    fields: dict[str, str]
    depth: int
    vowels_only: bool
    relative: bool
    pitch_gap: float | None = None

    @property
    def reads_audio(self) -> bool:
        return self.depth > 0
