#include "collect/agent/timer/mappings.h"

#include <fcntl.h>
#include <sys/auxv.h>

#include <algorithm>

#include "collect/agent/timer/outbox.h"
#include "collect/agent/timer/system.h"

namespace loopglass::agent::timer {
namespace {

using std::uint64_t;

// A library that only ever calls, or one that libc unloads behind our back, is found by looking again.
constexpr uint64_t first_rescan_interval_ns = 20'000'000;
constexpr uint64_t last_rescan_interval_ns = 2'000'000'000;

// Threads read these while another scans. A stale value only brings a scan too many, or a late one.
struct KnownRange {
  std::atomic<uint64_t> begin;
  std::atomic<uint64_t> end;
};
std::array<KnownRange, 4096> known;
std::atomic<std::size_t> known_count;
std::atomic<uint64_t> next_rescan_ns;

// Whoever sets `scanning` owns the rest. They are static because a thread's stack may be tiny.
std::atomic<bool> scanning;
uint64_t rescan_interval_ns;
uint64_t entry_point;
std::array<char, 8192> block;
std::array<char, 4352> line;  // The longest path, and the columns before it.

Wrapped<int(void*)> real_dlclose("dlclose");

bool is_known(uint64_t address) {
  return std::any_of(known.begin(), known.begin() + known_count.load(), [&](const KnownRange& range) {
    return range.begin.load(std::memory_order_relaxed) <= address &&
           address < range.end.load(std::memory_order_relaxed);
  });
}

/// Leaves `text` after the character that ends the number.
uint64_t take_hex(const char*& text) {
  uint64_t value = 0;
  for (char digit = *text++; digit >= '0'; digit = *text++)
    value = value * 16 + (digit <= '9' ? digit - '0' : digit - 'a' + 10);
  return value;
}

/// One pass over /proc/self/maps, whose lines start "begin-end rwxp".
class Scan {
 public:
  explicit Scan(uint64_t time_ns) : time_ns_(time_ns) {}

  bool run() {
    const auto file =
        static_cast<int>(::syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC));
    if (file < 0) return false;
    file_ = file;
    bool sent = true;
    while (sent && !at_end_) sent = send_one_cell();
    ::syscall(SYS_close, file);
    known_count = sent ? found_ : 0;
    return sent;
  }

 private:
  bool send_one_cell() {
    const Letter letter(channel().large, MessageKind::mappings, time_ns_);
    if (!letter) return false;
    letter->address = entry_point;
    while (max_payload_bytes - letter->payload_bytes >= line.size()) {
      const std::size_t length = read_line();
      if (length == 0) break;
      if (!remember_if_code()) continue;
      volatile std::uint8_t* out = letter->payload() + letter->payload_bytes;  // Volatile: no call to memcpy.
      for (std::size_t index = 0; index < length; ++index) out[index] = line[index];
      letter->payload_bytes += length;
    }
    return true;
  }

  std::size_t read_line() {
    std::size_t length = 0;
    for (;;) {
      if (position_ >= filled_) {
        position_ = 0;
        filled_ = ::syscall(SYS_read, file_, block.data(), block.size());
        at_end_ = filled_ <= 0;
        if (at_end_) return 0;
      }
      const char character = block[position_++];
      length = std::min(length, line.size() - 1);
      line[length++] = character;
      if (character == '\n') return length;
    }
  }

  bool remember_if_code() {
    const char* text = line.data();
    const uint64_t begin = take_hex(text);
    const uint64_t end = take_hex(text);
    if (text[2] != 'x') return false;
    // Past the table's size, the last entry grows to cover the rest.
    if (found_ < known.size()) known[found_++].begin = begin;
    known[found_ - 1].end = end;
    return true;
  }

  uint64_t time_ns_;
  int file_ = -1;
  long position_ = 0;
  long filled_ = 0;
  bool at_end_ = false;
  std::size_t found_ = 0;
};

}  // namespace

bool announce_code_at(uint64_t address, uint64_t time_ns) {
  const bool was_known = is_known(address);
  if (was_known && time_ns < next_rescan_ns) return true;
  // Another thread's scan is stamped with the time at which it began, so it will come before this sample.
  if (scanning.exchange(true)) return true;
  const bool sent = Scan(time_ns).run();
  next_rescan_ns = time_ns + rescan_interval_ns;
  rescan_interval_ns = std::min(2 * rescan_interval_ns, last_rescan_interval_ns);
  scanning = false;
  return sent || was_known;
}

void reset_mappings() {
  entry_point = ::getauxval(AT_ENTRY);
  rescan_interval_ns = first_rescan_interval_ns;
  known_count = 0;
  scanning = false;
}

// The next library may be loaded at the same address. dlopen is not wrapped: it searches by its caller.
LOOPGLASS_EXPORT int dlclose(void* library) noexcept {
  const int result = real_dlclose.get()(library);
  known_count = 0;
  return result;
}

}  // namespace loopglass::agent::timer
