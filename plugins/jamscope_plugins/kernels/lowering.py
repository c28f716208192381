"""Teaches Numba the operations of vectors.py, as LLVM's vector instructions."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from jamscope_plugins.kernels import vectors
from jamscope_plugins.kernels.vectors import LANES

Value = Any  # of LLVM's
FAST = ("fast",)  # lets a product and a sum become one instruction


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__(f"Vector{width}")
        self.width = width


REAL, COMPLEX = VectorType(LANES), VectorType(2 * LANES)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, _floats(vector.width))


class Argument(NamedTuple):
    kind: Any  # Numba's type
    value: Value


class Writer:
    """Writes the instructions of one operation."""

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        self.context = context
        self.builder = builder

    def load(self, array: Argument, index: Argument, width: int = LANES) -> Value:
        values = self.builder.load(self._pointer(array, index, width), align=1)
        if isinstance(array.kind.dtype, types.Integer):
            convert = self.builder.sitofp if array.kind.dtype.signed else self.builder.uitofp
            return convert(values, _floats(width))
        return values

    def load_triples(self, array: Argument, index: Argument) -> Value:
        values = self.load(array, index, 3 * LANES)
        first, second, third = (self._pick(values, range(own, 3 * LANES, 3)) for own in range(3))
        return self.builder.fadd(self.builder.fadd(first, second), third)

    def store(self, array: Argument, index: Argument, vector: Argument) -> None:
        self.builder.store(vector.value, self._pointer(array, index, vector.kind.width), align=1)

    def filled(self, number: Argument, width: int = LANES) -> Value:
        single = self.context.cast(self.builder, number.value, number.kind, types.float32)
        first = self.builder.insert_element(_floats(1)(None), single, ir.IntType(32)(0))
        return self._pick(first, [0] * width)

    def pair(self, real: Argument, imag: Argument) -> Value:
        return self._pick(real.value, range(2 * LANES), imag.value)

    def shuffle(self, vector: Argument, order: Sequence[int]) -> Value:
        return self._pick(vector.value, order)

    def arithmetic(self, left: Argument, right: Argument, instruction: str) -> Value:
        is_vector = isinstance(right.kind, VectorType)
        other = right.value if is_vector else self.filled(right, left.kind.width)
        return getattr(self.builder, instruction)(left.value, other, flags=FAST)

    def maximum(self, first: Argument, second: Argument) -> Value:
        return self._larger(first.value, second.value)

    def is_over(self, vector: Argument, limit: Argument) -> Value:
        flags = self.builder.fcmp_ordered(">", vector.value, self.filled(limit))
        return self.builder.uitofp(flags, _floats(LANES))

    def summed(self, vector: Argument) -> Value:
        return self._folded(vector.value, self.builder.fadd)

    def largest(self, vector: Argument) -> Value:
        return self._folded(vector.value, self._larger)

    def transpose(
        self,
        source: Argument,
        rows: Argument,
        skip: Argument,
        target: Argument,
        columns: Argument,
        target_skip: Argument,
    ) -> None:
        """Zipping a square's upper half with its lower half, log₂ LANES times, transposes it."""
        half = LANES // 2
        orders = _zipped(0, LANES, half), _zipped(half, LANES + half, half)
        square = [self.load(source, self._start(rows, lane, skip)) for lane in range(LANES)]
        for _ in range(LANES.bit_length() - 1):
            pairs = zip(square[:half], square[half:], strict=True)
            square = [self._pick(upper, order, lower) for upper, lower in pairs for order in orders]
        for lane, vector in enumerate(square):
            self.store(target, self._start(columns, lane, target_skip), Argument(REAL, vector))

    def _larger(self, first: Value, second: Value) -> Value:
        return self.builder.select(self.builder.fcmp_ordered(">", first, second), first, second)

    def _folded(self, values: Value, join: Callable[[Value, Value], Value]) -> Value:
        while half := values.type.count // 2:
            values = join(
                self._pick(values, range(half)), self._pick(values, range(half, 2 * half))
            )
        return self.builder.extract_element(values, ir.IntType(32)(0))

    def _pick(self, first: Value, order: Sequence[int], second: Value = None) -> Value:
        """The values with these numbers, of two vectors end to end."""
        numbers = ir.VectorType(ir.IntType(32), len(order))(list(order))
        return self.builder.shuffle_vector(first, second or first, numbers)

    def _start(self, starts: Argument, lane: int, skip: Argument) -> Argument:
        start = self.builder.load(self._address(starts, ir.IntType(64)(lane)))
        return Argument(types.int64, self.builder.add(start, self._index(skip)))

    def _index(self, index: Argument) -> Value:
        return self.context.cast(self.builder, index.value, index.kind, types.int64)

    def _address(self, array: Argument, index: Value) -> Value:
        first = self.context.make_array(array.kind)(self.context, self.builder, array.value).data
        return self.builder.gep(first, [index])

    def _pointer(self, array: Argument, index: Argument, width: int) -> Value:
        vector = ir.VectorType(self.context.get_data_type(array.kind.dtype), width)
        return self.builder.bitcast(self._address(array, self._index(index)), vector.as_pointer())


def _floats(width: int) -> ir.VectorType:
    return ir.VectorType(ir.FloatType(), width)


def _zipped(first: int, second: int, count: int) -> list[int]:
    return [start + step for step in range(count) for start in (first, second)]


def _lower(function: Callable[..., Any], write: Callable[..., Value], *kinds: Any) -> None:
    def lowered(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Value:
        result = write(Writer(context, builder), *map(Argument, signature.args, values))
        return context.get_dummy_value() if result is None else result

    lower_builtin(function, *kinds)(lowered)


def _define(function: Callable[..., Any], result: Any, write: Callable[..., Value]) -> None:
    type_callable(function)(lambda _: wraps(function)(lambda *_, **__: result))
    _lower(function, write, types.VarArg(types.Any))


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        return left if isinstance(left, VectorType) else None

    type_callable(function)(lambda _: result)
    _lower(function, partial(Writer.arithmetic, instruction=instruction), VectorType, types.Any)


_define(vectors.load, REAL, Writer.load)
_define(vectors.load_complex, COMPLEX, partial(Writer.load, width=2 * LANES))
_define(vectors.load_triples, REAL, Writer.load_triples)
_define(vectors.store, types.void, Writer.store)
_define(vectors.filled, REAL, Writer.filled)
_define(vectors.pair, COMPLEX, Writer.pair)
_define(vectors.real, REAL, partial(Writer.shuffle, order=range(LANES)))
_define(vectors.imag, REAL, partial(Writer.shuffle, order=range(LANES, 2 * LANES)))
_EVEN_THEN_ODD = [*range(0, 2 * LANES, 2), *range(1, 2 * LANES, 2)]
_define(vectors.split, COMPLEX, partial(Writer.shuffle, order=_EVEN_THEN_ODD))
_define(vectors.interleaved, COMPLEX, partial(Writer.shuffle, order=_zipped(0, LANES, LANES)))
_define(vectors.maximum, REAL, Writer.maximum)
_define(vectors.is_over, REAL, Writer.is_over)
_define(vectors.summed, types.float32, Writer.summed)
_define(vectors.largest, types.float32, Writer.largest)
_define(vectors.transpose, types.void, Writer.transpose)
_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
