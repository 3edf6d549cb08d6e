"""numba pipelines that optimise each entry point once, as a whole program.

By default numba optimises and emits every function together with a copy of all that it calls, so
a deep call tree is compiled many times over. Inner kernels are never called from Python, so their
IR only needs linking. This leans on numba's internals, hence its narrow range in pyproject.toml.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """The entry point's library does this for the whole tree."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _WholeProgramLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # Private functions can drop the many workspace fields that they never read.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        # Loops over rows are vectorised already, and the others are too short to gain.
        passes, builder = self._codegen._module_pass_manager(loop_vectorize=False, opt=2)
        passes.run(self._final_module, builder)


class InnerCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state = self.state
        state.flags.no_compile = True
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), func.__qualname__)
        # numba files each compiled function under its entry point: any unique built-in will do.
        result = super().compile_extra(func)._replace(entry_point=object().__sizeof__)
        state.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


class OutlinedCompiler(InnerCompiler):
    def compile_extra(self, func: Any) -> Any:
        result = super().compile_extra(func)
        result.library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
        return result


class EntryCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state = self.state
        state.library = _WholeProgramLibrary(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(func)
