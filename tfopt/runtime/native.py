"""LLVM's code generator and its in-process linker."""

import functools
import itertools
from collections.abc import Iterable, Mapping

from cffi import FFI
from llvmlite import binding

from tfopt.errors import Error
from tfopt.targets import Target

ffi = FFI()
_library_numbers = itertools.count()


def target_machine(target: Target) -> binding.TargetMachine:
    """A code generator for `target` under this machine's operating system."""
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    system = binding.get_process_triple().split("-", 1)[1]
    return binding.Target.from_triple(f"{target.architecture}-{system}").create_target_machine(
        cpu=target.cpu, features=",".join(target.features), reloc="pic", codemodel="small"
    )


@functools.cache
def _linker() -> binding.LLJIT:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.create_lljit_compiler(suppress_errors=True)


def link(
    object_code: bytes, exports: Iterable[str], imports: Mapping[str, int]
) -> binding.ResourceTracker:
    """Load object code. Index the result by an exported name for its address.

    Symbols not in `imports` are looked up in the process. The code is unloaded with the result.
    """
    library = binding.JITLibraryBuilder().add_object_img(object_code).add_current_process()
    for name, address in imports.items():
        library.import_symbol(name, address)
    for name in exports:
        library.export_symbol(name)
    try:
        return library.link(_linker(), f"tfopt{next(_library_numbers)}")
    except RuntimeError as error:
        raise Error(f"cannot link the code: {' '.join(str(error).split())}") from None
