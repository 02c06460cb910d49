"""lit's configuration. CMake's site file sets the paths, then loads this."""

import glob
import os
import shutil
import subprocess
import sys
import tempfile
from typing import Any

import lit.formats
from lit.TestingConfig import SubstituteCaptures

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

config.name = "xlto"
config.test_format = lit.formats.ShTest()
config.suffixes = [".test", ".xir", ".ll"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

# The configured LLVM comes first, as Swift's toolchain has tools of the same names.
bin_dir = os.path.join(config.build_dir, "bin")
config.environment["PATH"] = os.pathsep.join([bin_dir, config.llvm_bin_dir, os.environ["PATH"]])
# With --param toolchain=FOLDER, from scripts/debian-swift, the tests build for that one's target and run there.
toolchain = lit_config.params.get("toolchain")
if toolchain:
    config.environment["PATH"] = os.pathsep.join([toolchain, config.environment["PATH"]])
    suite_and_machine = os.path.basename(os.path.dirname(toolchain))
    config.test_exec_root += "-" + suite_and_machine
    config.available_features.update(suite_and_machine.split("-"))
config.environment["SWIFT_BACKTRACE"] = "enable=no"
for name in ("HOME", "RUSTUP_HOME", "CARGO_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

tools = {
    "swift": "swiftc",
    "rust": "rustc",
    "cargo": "cargo",
    "gdb": "gdb",
    "chromium": "chromium-headless-shell",
    "dpkg": "dpkg-shlibdeps",
    "qemu": "qemu-aarch64",
    "parallel": "parallel",
    "meson": "meson",
    "ccache": "ccache",
    "musl": "musl-gcc",
    "wabt": "wasm-validate",
}
for feature, tool in tools.items():
    if shutil.which(tool):
        config.available_features.add(feature)
    elif lit_config.params.get("require-all"):
        lit_config.fatal(f"{tool} is missing, so the tests that need it would be skipped")
# scripts/test unpacks these.
toolchains = os.environ.get("XLTO_TOOLCHAINS", config.build_dir + "/toolchains")
for feature, folder in {"swift-aarch64": "trixie-arm64", "wasi": "wasi"}.items():
    if os.path.exists(f"{toolchains}/{folder}/ready"):
        config.available_features.add(feature)
    elif lit_config.params.get("require-all"):
        lit_config.fatal(f"{toolchains}/{folder} is missing, so the tests that need it would be skipped")
if glob.glob("/usr/lib/gcc-cross/aarch64-linux-gnu/*/libstdc++.a"):
    config.available_features.add("aarch64-libraries")
elif lit_config.params.get("require-all"):
    lit_config.fatal("libstdc++ for AArch64 is missing, so the tests that need it would be skipped")
# A test can then make a small disk of its own. Many containers forbid it.
if subprocess.run("unshare -rm mount -t tmpfs none /tmp", shell=True, capture_output=True).returncode == 0:
    config.available_features.add("mounts")
elif lit_config.params.get("require-all"):
    lit_config.fatal("`unshare -rm` cannot mount a disk, so the test of a full one would be skipped")

is_wasm = "wasm32" in config.available_features
lld = os.path.join(config.llvm_bin_dir, "wasm-ld" if is_wasm else "ld.lld")
# With --param stock, a test shows whether it would pass with lld.
xlto = lld if "stock" in lit_config.params else os.path.join(bin_dir, "ld.xlto")
config.test_exec_root += "-stock" * (xlto == lld)
use_xlto = f"-fuse-ld={xlto}" if is_wasm else f"-fuse-ld=lld --ld-path={xlto}"
swift_bitcode = "swiftc -O -wmo -lto=llvm-full -emit-bc -I."
swift_link = "swiftc -O -lto=llvm-full -Xlinker --gc-sections" + " -static-stdlib" * ("static" in lit_config.params)

# These apply in order, so each comes before those that it expands to.
substitutions = {
    "%examples": os.path.join(config.source_dir, "examples"),
    "%root": config.source_dir,
    "%build": config.build_dir,
    "%aarch64-tools": f"{toolchains}/trixie-arm64/tools",
    # Runs this link as lld.out and as xlto.out, which must both be valid and print expected.txt.
    r"%wasm-compare\(([^)]*)\)": rf"\1 -fuse-ld={config.llvm_bin_dir}/wasm-ld -o lld.out && %wasm-check(lld.out)"
    rf" && \1 -fuse-ld={bin_dir}/ld.xlto -o xlto.out && %wasm-check(xlto.out)",
    r"%wasm-check\(([^)]*)\)": r"wasm-validate --enable-all \1 && %wasi/run-on-target \1 | diff expected.txt -",
    "%wasi": f"{toolchains}/wasi/tools",
    "%llvm-bin": config.llvm_bin_dir,
    "%python": sys.executable,
    "%plugin": os.path.join(config.build_dir, "lib", "libxlto.so"),
    # A folder that is no part of the checkout.
    "%outside": os.path.join(tempfile.gettempdir(), f"xlto-test-{os.getpid()}"),
    "%ld-xlto": xlto,
    # Unpacks the test's own files into an empty folder, and goes there.
    "%setup": "rm -rf %t && split-file %s %t && cd %t",
    "%empty": "rm -rf %t && mkdir %t && cd %t",
    "%steps": f"{sys.executable} {config.test_source_root}/parts/Inputs/steps.py",
    "%cc-xlto": f"%cc -O2 -flto {use_xlto}",
    "%cxx-xlto": f"%cxx -O2 -flto {use_xlto}",
    "%cc": "clang",
    "%cxx": "clang++",
    "%rustc-xlto": f"rustc -O -Clinker-plugin-lto -Clinker=clang -Clink-arg=-fuse-ld=lld -Clink-arg=--ld-path={xlto}",
    # Without -disable-cmo the compiler inlines small functions across modules by itself.
    "%swift-modules": "%swift-lib(Lib) -disable-cmo && %swift-main",
    r"%swift-lib\((\w+)\)": swift_bitcode + r" -parse-as-library -module-name \1 -emit-module \1.swift -o \1.bc",
    "%swift-main": f"{swift_bitcode} -module-name main main.swift -o main.bc",
    # Links *.bc as lld.out and as xlto.out, which must both print expected.txt.
    r"%swift-compare(\(([^)]*)\))?": r"%swift-lld *.bc \2 -o lld.out && ./lld.out | diff expected.txt -"
    r" && %swift-xlto *.bc \2 -o xlto.out && ./xlto.out | diff expected.txt -",
    "%swift-xlto": f"{swift_link} -ld-path={xlto}",
    "%swift-lld": f"{swift_link} -ld-path={lld}",
    # Whether some text that lld's program holds is still in xlto's.
    r"%removes\(([^)]*)\)": r"grep -q '\1' lld.out && not grep -q '\1' xlto.out",
    r"%keeps\(([^)]*)\)": r"grep -q '\1' xlto.out",
}
if toolchain:
    substitutions[r"(?<![\w./])(\./(prog|[\w-]+\.out))(?![\w.])"] = r"run-on-target \1"
for pattern, text in substitutions.items():
    config.substitutions.append((pattern, SubstituteCaptures(text)))
