"""Linking a shared library, with whatever tool the system has for the target."""

import os
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from llvmlite import binding

from tfopt.backends.aot.machines import Machine
from tfopt.errors import Error, require
from tfopt.formats.disk import attempting

# By object format: the library's name, and the flags that make it.
_LIBRARIES = {
    "ELF": ("lib{}.so", "-shared -Wl,-soname,{}"),
    "MachO": ("lib{}.dylib", "-dynamiclib -Wl,-install_name,@rpath/{}"),
    "COFF": ("{}.dll", "-shared -Wl,--no-insert-timestamp"),
}


@dataclass(frozen=True)
class Linker:
    command: list[str]
    format: str

    @staticmethod
    def find(machine: Machine) -> "Linker":
        """$CC, or else the system's compiler or linker, or else a cross one as Debian names it."""
        theirs, ours = map(binding.get_triple_parts, (machine.triple, binding.get_process_triple()))
        require(theirs.ObjectFormat in _LIBRARIES, f"{machine.triple} has no shared libraries")
        if (theirs.Arch, theirs.OS) == (ours.Arch, ours.OS):
            names = ["cc", "gcc", "clang", "ld"]
        else:
            system = "w64-mingw32" if theirs.OS == "windows" else f"{theirs.OS}-{theirs.Env}"
            architecture = machine.target.architecture.removesuffix("v7")
            names = [f"{architecture}-{system}-{tool}" for tool in ("gcc", "ld")]
        try:
            chosen = shlex.split(os.environ.get("CC", ""))
        except ValueError as error:
            raise Error(f"cannot read $CC: {error}") from None
        commands = [chosen] if chosen else [[name] for name in names]
        for command in commands:
            if shutil.which(command[0]):
                return Linker(command, theirs.ObjectFormat)
        tried = ", ".join(command[0] for command in commands)
        raise Error(f"a shared library takes a linker, and none was found ({tried}); set $CC")

    def library(self, name: str, code: bytes | bytearray) -> dict[str, bytes]:
        """Its file's name and contents."""
        pattern, template = _LIBRARIES[self.format]
        flags = template.format(library := pattern.format(name))
        if self.command[0].endswith("ld"):
            flags = flags.replace("-Wl,", "").replace(",", " ")
        with attempting("cannot link"), tempfile.TemporaryDirectory() as folder:
            Path(folder, f"{name}.o").write_bytes(code)
            tool = os.path.abspath(shutil.which(self.command[0]) or self.command[0])
            command = [tool, *self.command[1:], *flags.split(), f"{name}.o", "-o", library]
            done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
            require(not done.returncode, f"{tool} failed: {' '.join(done.stderr.split())}")
            return {library: Path(folder, library).read_bytes()}
