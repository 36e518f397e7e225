"""A faster Numba compiler pipeline for helpers, which are only ever linked into kernels and never run alone.

Numba would normally optimise each helper and emit its machine code, and then do both again inside the kernel. Skipping
the first of those passes makes the first run much shorter. This relies on private names of Numba, which
docs/architecture.md lists.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    """A Numba code library that keeps a helper's LLVM IR for linking, but does not optimise it or emit machine code."""

    @property
    def codegen(self) -> Any:
        """A stub that ignores `set_env`. Numba would store the helper's environment at a symbol that is not emitted."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Do nothing, because the helper is optimised after it has been linked into a kernel."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class LinkOnly(Compiler):
    """The Numba compiler for helpers. It produces LLVM IR to link into kernels, and no machine code of its own."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
