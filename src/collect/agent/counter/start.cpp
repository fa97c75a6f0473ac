#include <fcntl.h>
#include <sys/stat.h>

#include <climits>

#include "collect/agent/counter/agent.h"
#include "collect/agent/counter/system_calls.h"

namespace loopglass::agent::counter {
namespace {

const char* find_shared_path(char** environment) {
  for (; environment && *environment; ++environment) {
    const char* name = path_variable;
    const char* entry = *environment;
    while (*name && *name == *entry) ++name, ++entry;
    if (!*name && *entry == '=') return entry + 1;
  }
  return nullptr;
}

SharedHeader* map_shared_memory(const char* path) {
  const long file = system_call(SYS_open, path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  if (file < 0) return nullptr;
  const long bytes = system_call(SYS_lseek, file, 0, SEEK_END);
  const long address = system_call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  system_call(SYS_close, file);
  if (address < 0) return nullptr;
  // A process that outlived loopglass may find another's file at this path.
  if (pointer_to<SharedHeader>(address)->signature != header_signature) return nullptr;
  system_call(SYS_madvise, address, bytes, MADV_DONTDUMP);
  return pointer_to<SharedHeader>(address);
}

bool is_launcher(SharedHeader& shared) {
  static char executable[PATH_MAX];
  const long length = system_call(SYS_readlink, "/proc/self/exe", executable, sizeof executable);
  for (const Table<char>& path : items_of(shared, shared.launchers))
    if (static_cast<long>(path.count) == length && holds(executable, items_of(shared, path))) return true;
  return false;
}

bool has_other_threads() {
  static struct stat status;
  constexpr unsigned links_with_one_thread = 3;
  return system_call(SYS_stat, "/proc/self/task", &status) == 0 && status.st_nlink > links_with_one_thread;
}

// The library is linked to be initialized first: no other constructor has run, and libc has no `environ` yet.
[[gnu::constructor]] void start(int, char**, char** environment) {
  const char* path = find_shared_path(environment);
  SharedHeader* shared = path ? map_shared_memory(path) : nullptr;
  if (!shared || is_launcher(*shared)) return;
  __atomic_add_fetch(&shared->processes_started, 1, __ATOMIC_RELAXED);
  const Failure failure = has_other_threads() ? Failure::early_threads : start_slabs(*shared);
  if (failure == Failure::none)
    start_patching(*shared);
  else
    shared->failure = failure;
}

}  // namespace
}  // namespace loopglass::agent::counter
