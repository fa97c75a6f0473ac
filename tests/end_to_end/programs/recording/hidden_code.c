/* Runs a library's `plugin` after taking its file away. Usage: hidden_code memfd|removed|moved LIBRARY */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* As the helpers that put code on huge pages do. */
static void move_to_plain_memory(void* function) {
  const uintptr_t page = getpagesize();
  void* text = (void*)((uintptr_t)function & -page);
  void* copy = mmap(0, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(copy, text, page);
  mremap(copy, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, text);
  mprotect(text, page, PROT_READ | PROT_EXEC);
}

int main(int argc, char** argv) {
  (void)argc;
  char path[4096];
  snprintf(path, sizeof path, "%s", argv[2]);
  const int memory = memfd_create("plugin", 0);
  if (strcmp(argv[1], "memfd") == 0) {
    sendfile(memory, open(path, O_RDONLY), 0, 1 << 24);
    snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
  }
  double (*plugin)(double) = dlsym(dlopen(path, RTLD_NOW), "plugin");
  close(memory);
  if (strcmp(argv[1], "moved") == 0) {
    plugin(0.03);
    move_to_plain_memory(plugin);
  } else {
    unlink(argv[2]);
  }
  plugin(0.3);
}
