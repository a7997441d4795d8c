"""The processors that kernels are made for, and the step from LLVM IR to machine code."""

import functools
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str

    def has(self, feature: str) -> bool:
        return f"+{feature}" in self.features.split(",")

    @functools.cached_property
    def has_ternary_logic(self) -> bool:
        """Whether any three-input gate is one instruction."""
        return self.has("avx512f") and self.has("avx512vl")

    @functools.cached_property
    def vector_bits(self) -> int:
        return 512 if self.has_ternary_logic else 256 if self.has("avx2") else 128

    @property
    def slowness(self) -> float:
        """The time that a gate takes for 512 cells, beside that with AVX-512."""
        return 1 if self.has_ternary_logic else 1.75 * 512 / self.vector_bits

    def machine(self) -> Any:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        # On Windows, llvmlite takes its default to mean that any triple should end in -elf.
        model = "jitdefault" if self.triple == llvm.get_process_triple() else "default"
        return llvm.Target.from_triple(self.triple).create_target_machine(
            self.cpu, self.features, opt=2, codemodel=model, jit=True
        )

    def parse(self, source: str) -> Any:
        module = llvm.parse_assembly(source, llvm.create_context())
        module.triple = self.triple
        module.verify()
        return module

    def assembly(self, source: str) -> str:
        """A kernel's instructions, for reading. Any target will do, not only the host."""
        return str(self.machine().emit_assembly(self.parse(source)))


@functools.cache
def host() -> Target:
    features = llvm.get_host_cpu_features().flatten()
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


class Kernel:
    """The machine code of the IR's function `kernel`. It is freed with this object."""

    def __init__(self, source: str, target: Target) -> None:
        self._engine = llvm.create_mcjit_compiler(target.parse(source), target.machine())
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address("kernel")
