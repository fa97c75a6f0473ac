#include "collect/agent/timer/outbox.h"

#include <fcntl.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <cstdlib>

#include "collect/agent/timer/system.h"

namespace loopglass::agent::timer {
namespace {

// Cells that were in use when the recorder wound the cursor back are passed over, but not without end.
constexpr int most_attempts = 64;

Channel* attached = nullptr;
std::uint64_t pid_namespace = 0;

}  // namespace

bool open_channel() {
  const char* setting = std::getenv(channel_variable);
  if (setting == nullptr) return false;
  char* rest = nullptr;
  const auto id = static_cast<int>(std::strtol(setting, &rest, 10));
  if (*rest != ':') return false;
  void* memory = ::shmat(id, nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(memory) == -1) return false;
  if (static_cast<Channel*>(memory)->token != std::strtoull(rest + 1, nullptr, 10)) {
    ::shmdt(memory);
    return false;
  }
  attached = static_cast<Channel*>(memory);
  return true;
}

Channel& channel() { return *attached; }

void find_pid_namespace() {
  struct stat status{};
  ::syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0);
  pid_namespace = status.st_ino;
}

Letter::Letter(Pool& pool, MessageKind kind, std::uint64_t time_ns) {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const std::uint64_t cell = pool.cursor.fetch_add(1, std::memory_order_relaxed) % pool.cells;
    CellState expected = CellState::free;
    // Acquire: the recorder's reads of the cell's last message come before our writes.
    if (!attached->state(pool, cell)
             .compare_exchange_strong(expected, CellState::taken, std::memory_order_acquire))
      continue;
    state_ = &attached->state(pool, cell);
    message_ = &attached->message(pool, cell);
    message_->kind = kind;
    message_->pid = ::syscall(SYS_getpid);
    message_->tid = ::syscall(SYS_gettid);
    message_->pid_namespace = pid_namespace;
    message_->time_ns = time_ns;
    message_->payload_bytes = 0;
    return;
  }
}

Letter::~Letter() {
  // Release: the recorder reads the message after it has seen this.
  if (state_ != nullptr) state_->store(CellState::full, std::memory_order_release);
}

}  // namespace loopglass::agent::timer
