"""An NVIDIA GPU, through its driver alone. All work goes in order on the default stream."""

import contextlib
import functools
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from lifeloom.errors import LifeloomError, require_extra
from lifeloom.kernels.cuda.thread import NVPTX, WARP
from lifeloom.native.jit import Array

_BLOCK = 256  # threads


class Allocation:
    """Zeroed bytes on a card. They are freed with this object."""

    def __init__(self, address: int) -> None:
        self.address = address


class Card:
    def __init__(self, ordinal: int) -> None:
        self._driver = require_extra("gpu", "cuda.bindings.driver")
        try:
            (status,) = self._driver.cuInit(0)
        except RuntimeError:
            raise LifeloomError("the gpu engine needs NVIDIA's driver, and found none") from None
        if status:
            raise LifeloomError(f"the gpu engine found no NVIDIA GPU it can use ({status.name})")
        device = self._call("cuDeviceGet", ordinal)
        self._context = self._call("cuDevicePrimaryCtxRetain", device)  # as CuPy and PyTorch use
        self.name: str = self._call("cuDeviceGetName", 100, device).split(b"\0")[0].decode()
        self.memory: int = self._call("cuDeviceTotalMem", device)
        processors = self._driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
        self._processors: int = self._call("cuDeviceGetAttribute", processors, device)

    def _call(self, name: str, *arguments: object) -> Any:
        status, *results = getattr(self._driver, name)(*arguments)
        if status == self._driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            raise LifeloomError(f"the {self.name} has too little free memory for these cells")
        if status:
            raise LifeloomError(f"the GPU's driver failed in {name} ({status.name})")
        return results[0] if results else None

    @contextlib.contextmanager
    def current(self) -> Iterator[None]:
        """Every other method needs this. It leaves the caller's own choice of card alone."""
        self._call("cuCtxPushCurrent", self._context)
        try:
            yield
        finally:
            self._call("cuCtxPopCurrent")

    def allocate(self, size: int) -> Allocation:
        allocation = Allocation(int(self._call("cuMemAlloc", size)))
        weakref.finalize(allocation, self._free, allocation.address).atexit = False
        self._call("cuMemsetD8", allocation.address, 0, size)
        return allocation

    def _free(self, address: int) -> None:
        self._driver.cuCtxPushCurrent(self._context)  # unchecked: there is nobody to tell
        self._driver.cuMemFree(address)
        self._driver.cuCtxPopCurrent()

    def upload(self, array: Array, address: int) -> None:
        self._call("cuMemcpyHtoD", address, array.ctypes.data, array.nbytes)

    def download(self, address: int, array: Array) -> None:
        self._call("cuMemcpyDtoH", array.ctypes.data, address, array.nbytes)

    def load(self, source: str) -> Any:
        """The function `kernel` of some LLVM IR. It is never unloaded."""
        module = self._call("cuModuleLoadData", NVPTX.assembly(source).encode() + b"\0")
        return self._call("cuModuleGetFunction", module, b"kernel")

    def spills(self, function: Any) -> bool:
        """Whether it needs more registers than a thread has."""
        local = self._driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES
        return bool(self._call("cuFuncGetAttribute", local, function))

    def warps_at_once(self, function: Any) -> int:
        each = self._call("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, WARP, 0)
        return each * self._processors

    def launch(self, function: Any, threads: int, *arguments: int, block: int = _BLOCK) -> None:
        values = np.array(arguments, np.int64)
        pointers = values.ctypes.data + 8 * np.arange(len(values))
        grid = -(-threads // block), 1, 1, block, 1, 1
        self._call("cuLaunchKernel", function, *grid, 0, 0, pointers.ctypes.data, 0)

    def wait(self) -> None:
        self._call("cuStreamSynchronize", 0)


open_card = functools.cache(Card)
