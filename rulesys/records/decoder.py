"""What is stored of hidden labels, and of the decoder over their states."""

from rulesys.records.base import Doubles, Integers, Record, Singles


class HiddenLabelsRecord(Record):
    names: tuple[str, ...]
    classes: Integers


class ChainRecord(Record):
    moves: Doubles
    successors: Doubles
    shares: Doubles


class EmissionsRecord(Record):
    centres: Doubles
    deviations: Doubles
    means: Singles
    whiteners: Singles
    bends: Singles
    slopes: Singles


class StateModelRecord(Record):
    labels: HiddenLabelsRecord
    step: float
    chain: ChainRecord
    descriptors: tuple[str, ...]
    emissions: EmissionsRecord


class DecoderRecord(Record):
    model: StateModelRecord
    shares: Doubles
    unit: float
    weights: tuple[float, float, float]
    power: float
