// Usage: node --no-warnings run-wasi.mjs PROGRAM ARGUMENT...
import { readFileSync, writeSync } from "node:fs";
import { WASI } from "node:wasi";

const wasi = new WASI({ version: "preview1", args: process.argv.slice(2), env: process.env, returnOnExit: true });
const module = new WebAssembly.Module(readFileSync(process.argv[2]));
try {
  process.exitCode = wasi.start(new WebAssembly.Instance(module, { wasi_snapshot_preview1: wasi.wasiImport }));
} catch (trap) {
  // On other machines too, a trap ends the program with a signal.
  writeSync(2, `${trap.stack}\n`);
  process.kill(process.pid, "SIGABRT");
}
