"""The sweep kernel as a WebAssembly module, for the applet."""

from lifeloom.kernels import sweep
from lifeloom.kernels.target import Target
from lifeloom.rules import Wiring

WASM = Target("wasm32-unknown-unknown", "generic", "+simd128")


def sweep_module(wiring: Wiring) -> bytes:
    """It exports `kernel`, and imports its memory. One function with no data needs no linker."""
    source = sweep.write(WASM, wiring, packed=True)
    exported = source.replace(" nounwind", ' nounwind "wasm-export-name"="kernel"', 1)
    return bytes(WASM.machine().emit_object(WASM.parse(exported)))
