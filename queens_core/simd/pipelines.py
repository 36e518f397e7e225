"""Numba compilers for helpers and kernels that avoid repeated work, and so shorten the first run.

For every function, Numba would link in the functions that it calls, optimise the result three times, and emit machine
code. It would then do all of that again for each caller. Here a helper is only translated to LLVM IR. A kernel links in
all the helpers below it, and is optimised and emitted once.

This relies on private names of Numba, which docs/architecture.md lists.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    """A Numba code library holds one function's LLVM IR. This library does not optimise the IR as it is added."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout


class _HelperLibrary(_Library):
    """The code library of a helper. It is not optimised, has no machine code, and links its callees only on demand."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.callees: list[JITCodeLibrary] = []  # the libraries that the helper calls, directly or through others

    @property
    def codegen(self) -> Any:
        """A stub that ignores `set_env`. Numba would store the helper's environment at a symbol that is not emitted."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def add_linking_library(self, library: JITCodeLibrary) -> None:
        below = library.callees if isinstance(library, _HelperLibrary) else []
        self.callees += [callee for callee in (library, *below) if callee not in self.callees]

    def _get_module_for_linking(self) -> Any:
        """Return the helper's IR with all its callees linked in. Numba asks for this when it links a kernel."""
        module = super()._get_module_for_linking().clone()
        # LLVM links in only the functions that are already used, and `callees` lists each one after a caller of it.
        for callee in self.callees:
            module.link_in(JITCodeLibrary._get_module_for_linking(callee), preserve=True)
        return module

    def _optimize_final_module(self) -> None:
        """Do nothing, because the helper is optimised after it has been linked into a kernel."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Optimise the kernel once. Numba's extra pass serves to remove reference counting, and a kernel has none."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class HelperCompiler(Compiler):
    """The Numba compiler for helpers. It produces LLVM IR to link into kernels, and no machine code of its own."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class KernelCompiler(Compiler):
    """The Numba compiler for kernels. It produces machine code that can be saved in Numba's cache."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
