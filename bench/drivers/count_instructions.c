// A plugin that has qemu print how many instructions the program ran. It is exact
// for one thread. Debian has no header for version 1 of the interface, in qemu 7.2.
#include <inttypes.h>
#include <stdio.h>

int qemu_plugin_version = 1;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *);
size_t qemu_plugin_tb_n_insns(const void *block);

static uint64_t count;

static void translate(uint64_t id, void *block) {
  enum { Add };
  qemu_plugin_register_vcpu_tb_exec_inline(block, Add, &count, qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t id, void *unused) { fprintf(stderr, "instructions: %" PRIu64 "\n", count); }

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
  qemu_plugin_register_atexit_cb(id, report, NULL);
  return 0;
}
