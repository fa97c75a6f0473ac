#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

// The shared memory through which the timer agents of all the program's processes talk to the recorder.
// It is two pools of cells, not a ring: a thread that is killed in the middle of a message costs one cell,
// and holds up no other.
namespace loopglass::agent::timer {

/// Holds "ID:TOKEN": the System V segment, and a number that tells it from another machine's with that id.
inline constexpr const char* channel_variable = "LOOPGLASS_TIMER";

enum class MessageKind : std::uint32_t {
  task_started,
  program_started,
  task_ended,
  sample,
  bare_sample,  // Without registers.
  mappings,     // The payload holds whole lines of /proc/self/maps.
};

struct Message {
  MessageKind kind;
  std::uint32_t pid;
  std::uint32_t tid;
  std::uint32_t parent_pid;
  std::uint64_t pid_namespace;  // The inode of the one that these three ids belong to; 0 if unknown.
  std::uint64_t time_ns;        // CLOCK_MONOTONIC.
  std::uint64_t address;        // The sampled instruction; with mappings, one in the executable.
  std::uint64_t weight_ns;
  std::uint32_t in_kernel;
  std::uint32_t payload_bytes;
  std::array<char, 16> name;
  std::array<std::uint64_t, 32> registers;  // By DWARF number.

  /// Only in a large cell: the top of the stack, or text.
  std::uint8_t* payload() { return reinterpret_cast<std::uint8_t*>(this + 1); }
};

inline constexpr std::size_t large_cell_bytes = 65536;
inline constexpr std::size_t max_payload_bytes = large_cell_bytes - sizeof(Message);

/// An agent takes a free cell and fills it; the recorder frees a full one.
enum class CellState : std::uint8_t { free, taken, full };

struct Pool {
  std::uint64_t cells;
  std::uint64_t cell_bytes;
  std::uint64_t states_offset;  // From the start of the channel.
  std::uint64_t cells_offset;
  /// Where the search for a free cell goes on. The recorder winds it back, so the same few pages are reused.
  std::atomic<std::uint64_t> cursor;
};

struct Channel {
  std::uint64_t token;
  std::uint64_t period_ns;
  std::uint64_t samples_per_stack;
  std::atomic<std::uint64_t> lost_samples;
  std::atomic<std::uint64_t> sandboxed_processes;  // Those that were left alone when they turned on seccomp.
  Pool small;
  Pool large;

  std::atomic<CellState>& state(const Pool& pool, std::uint64_t cell) {
    return reinterpret_cast<std::atomic<CellState>*>(bytes() + pool.states_offset)[cell];
  }
  Message& message(const Pool& pool, std::uint64_t cell) {
    return *reinterpret_cast<Message*>(bytes() + pool.cells_offset + cell * pool.cell_bytes);
  }
  std::uint8_t* bytes() { return reinterpret_cast<std::uint8_t*>(this); }
};

}  // namespace loopglass::agent::timer
