"""A backend's operations, each on small random arrays."""

import numpy as np

from jamscope.contracts.backend import Backend
from jamscope.testing.materials import Materials
from jamscope.testing.subjects.subject import Outputs, Subject, Variant, array_fault
from jamscope.types.arrays import Array

PICTURES, KERNEL, GATES = (2, 3, 8, 8), (3, 3, 3, 3), (12, 3)  # the inputs' shapes
POOLED = (2, 3, 2, 2)  # the pictures, after two steps that each halve them


def backend(instance: Backend, materials: Materials) -> Subject:
    def inputs() -> list[np.ndarray]:
        rng = np.random.default_rng(0)
        return [rng.standard_normal(shape, np.float32) for shape in (PICTURES, KERNEL, GATES)]

    def run(arrays: list[np.ndarray], variant: Variant) -> Outputs:
        ops = variant.backend or instance.on(materials.config.engine.device)
        pictures, kernel, gates = map(ops.asarray, arrays)
        ones = ops.asarray(np.ones(3, np.float32))

        @ops.jit
        def convolve(x: Array) -> Array:
            return ops.max_pool(ops.relu(ops.conv(x, kernel, ones, 2)))

        samples = ops.complex(pictures[..., :2] * 1)  # the product makes them contiguous
        spectra = ops.xp.fft.fft(ops.frames(samples, 4, 2))
        sequences = ops.lstm(pictures[:, 0, :, :3], gates, gates, gates[:, 0])
        results = [
            convolve(pictures),
            *ops.batch_norm(pictures, ones, ones, 1e-5),
            ops.power(spectra),
            ops.log_softmax(sequences),
        ]
        return [ops.numpy(result) for result in results]

    def fault(outputs: Outputs) -> str | None:
        return array_fault(outputs[0], POOLED, "floats")

    return Subject(inputs=inputs, run=run, fault=fault, backends=())
