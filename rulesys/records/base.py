"""What every record shares. No key has a default, so none can be lost in silence."""

from collections.abc import Callable
from typing import Annotated, Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, GetPydanticSchema
from pydantic_core import core_schema

T = TypeVar("T")
FORMAT = 2
Document: TypeAlias = dict[str, Any]
"""A record as JSON gives it, before it is checked."""


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def of(cls, value: object) -> Self:
        """From an object that has an attribute for each key."""
        return cls.model_validate(value, from_attributes=True)

    def into(self, build: Callable[..., T], **converted: object) -> T:
        """A working object with an argument for each key; `converted` replaces nested records."""
        return build(**vars(self) | converted)


def _array_of(dtype: type) -> GetPydanticSchema:
    def read(value: Any) -> NDArray[Any]:
        try:
            return np.asarray(value, dtype)
        except (TypeError, OverflowError) as error:
            raise ValueError(str(error)) from None

    def write(array: NDArray[Any]) -> Any:
        # Through text, a float32 keeps its short form: 0.1 and not 0.10000000149.
        return (array.astype(str).astype(float) if dtype is np.float32 else array).tolist()

    writer = core_schema.plain_serializer_function_ser_schema(write)
    schema = core_schema.no_info_plain_validator_function(read, serialization=writer)
    return GetPydanticSchema(lambda *_: schema)


# Nested lists, with null for a missing value.
Singles: TypeAlias = Annotated[NDArray[Any], _array_of(np.float32)]
Doubles: TypeAlias = Annotated[NDArray[Any], _array_of(np.float64)]
Integers: TypeAlias = Annotated[NDArray[Any], _array_of(np.int64)]
