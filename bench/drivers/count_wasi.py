"""Run a WebAssembly program, and print wasmtime's fuel, which is about one for each instruction."""

import sys

import wasmtime

FUEL = 1 << 62

settings = wasmtime.Config()
settings.consume_fuel = True
settings.cranelift_opt_level = "none"
store = wasmtime.Store(wasmtime.Engine(settings))
store.set_fuel(FUEL)
system = wasmtime.WasiConfig()
system.inherit_env()
system.inherit_stdout()
store.set_wasi(system)
imports = wasmtime.Linker(store.engine)
imports.define_wasi()
program = imports.instantiate(store, wasmtime.Module.from_file(store.engine, sys.argv[1]))
program.exports(store)["_start"](store)
print("instructions:", FUEL - store.get_fuel(), file=sys.stderr)
