#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/address.h"
#include "support/architecture.h"
#include "support/register_state.h"

// What one recorder saw: one rank, or a whole process tree. The recorder turns run-time addresses into
// places in modules as it goes, so no reader needs the history of the address spaces.
namespace loopglass::experiment {

/// Indices into the tables of one Recording.
using ModuleIndex = std::uint32_t;
using LocationIndex = std::uint32_t;
using ProcessIndex = std::uint32_t;
using ThreadIndex = std::uint32_t;
using PathIndex = std::uint32_t;
using MetricIndex = std::uint8_t;
inline constexpr PathIndex no_path = std::numeric_limits<PathIndex>::max();

struct Host {
  std::string name;
  Architecture architecture = host_architecture;
  std::string cpu;      // LLVM's name; empty where the recorder could not tell.
  std::string cpuinfo;  // The first processor's entry in /proc/cpuinfo.
  std::string kernel;
  std::uint32_t logical_cpus = 0;
  std::uint32_t physical_cores = 0;
  std::uint32_t allowed_cpus = 0;                 // In the recorder's affinity mask.
  std::uint32_t vector_bits = 0;                  // SVE's vector length; 0 where the CPU's name settles it.
  std::vector<std::uint64_t> data_cache_bytes;    // L1 first.
  std::vector<std::uint32_t> data_cache_sharing;  // Physical cores that share each; empty if unknown.
};

enum class Sampler : std::uint8_t { perf, timer };

/// Experiments store these numbers. A later version may add more, which match nothing here.
enum class MetricKind : std::uint8_t { cpu_time, event };
enum class MetricUnit : std::uint8_t { nanoseconds, occurrences };

/// What a sample's weight measures. Each rank has its own list, so metrics are matched by value, not by
/// index.
struct Metric {
  MetricKind kind = MetricKind::cpu_time;
  std::string name;
  MetricUnit unit = MetricUnit::nanoseconds;

  static Metric cpu_time() { return {MetricKind::cpu_time, "cpu-time", MetricUnit::nanoseconds}; }
  /// By the name that the user or perf gave it.
  static Metric event(const std::string& name) {
    const bool is_clock = name.starts_with("cpu-clock") || name.starts_with("task-clock");
    return {MetricKind::event, name, is_clock ? MetricUnit::nanoseconds : MetricUnit::occurrences};
  }
  bool operator==(const Metric&) const = default;
};

/// Known before the program starts.
struct Header {
  Host host;
  std::vector<std::string> command;
  std::string working_directory;
  std::map<std::string, std::string> environment;  // Known, harmless variables only.
  std::optional<std::uint32_t> rank;               // Set when the recorder itself ran under a launcher.
  std::optional<std::uint32_t> world_size;
  Sampler sampler = Sampler::perf;
  std::uint32_t requested_hz = 0;
  bool all_call_paths = false;  // Otherwise only a share of the samples has one.
  std::vector<Metric> metrics = {Metric::cpu_time()};
  std::int64_t start_unix_ns = 0;
};

enum class ModuleKind : std::uint8_t { file, vdso, kernel, anonymous };

struct Module {
  ModuleKind kind = ModuleKind::file;
  std::string path;
  std::string key;  // Tells builds apart: the build id in hex, or a hash of the content. Empty without code.
  std::int64_t modified_unix_ns = 0;
};

struct Location {
  ModuleIndex module = 0;
  FileOffset offset;
};

struct Process {
  std::uint32_t pid = 0;
  std::string name;
  std::optional<ModuleIndex> executable;
  std::optional<std::uint32_t> rank;
  std::optional<std::uint32_t> world_size;
  bool is_launcher = false;  // mpirun, srun or one of their daemons.
  bool uses_gpu = false;     // It mapped a GPU's runtime.
};

struct Thread {
  ProcessIndex process = 0;
  std::uint32_t tid = 0;
  std::uint64_t start_ns = 0;
  std::optional<std::uint64_t> end_ns;
  std::uint64_t unsampled_kernel_ns = 0;  // CPU time in the kernel that no sample stands for.
  std::uint32_t allowed_cpus = 0;         // 0 if unknown.
};

/// The callers of a sample, innermost first. Each location lies inside the call instruction.
struct CallPath {
  std::vector<LocationIndex> callers;
  bool complete = false;  // It reaches the start of the thread.
};

struct Sample {
  std::uint64_t time_ns = 0;  // Since the recording began. It is stored to the millisecond.
  std::uint64_t weight = 0;   // In the unit of its metric.
  ThreadIndex thread = 0;
  LocationIndex location = 0;  // In user code even for a sample in the kernel, where that is known.
  PathIndex path = no_path;
  MetricIndex metric = 0;  // Into Header::metrics.
  bool in_kernel = false;
};

/// Experiments store these numbers. A later version may add more, which match nothing here.
enum class IntervalKind : std::uint8_t {
  window,  // A part of the run that was chosen for profiling.
  region,  // A part of the program with a name.
  wait,    // The thread did not run; the name says what it waited for.
};

/// A stretch of time, in nanoseconds since the recording began.
struct Interval {
  IntervalKind kind = IntervalKind::window;
  std::optional<ThreadIndex> thread;  // Empty: all of the recording's threads.
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
  std::string name;
  std::optional<LocationIndex> location;  // Where the thread was when it began.
  PathIndex path = no_path;

  bool operator==(const Interval&) const = default;
};

/// The function that a location in generated code lies in, as the program's perf map names it.
struct CodeName {
  LocationIndex location = 0;
  std::string function;
};

/// The registers of a thinning share of the samples.
struct Snapshot {
  std::uint64_t time_ns = 0;
  ThreadIndex thread = 0;
  LocationIndex location = 0;
  RegisterState state;
};

/// Of the processes that have ended; 0 if unknown.
struct Paging {
  std::uint64_t faults = 0;               // Those that needed no I/O.
  std::uint64_t most_resident_bytes = 0;  // Of the largest process.
};

/// In Totals::exit_status: the run ended, but the tool that recorded it did not note how.
inline constexpr int unknown_exit_status = -1;

/// Rewritten at each flush, so a killed job keeps the latest.
struct Totals {
  std::uint64_t wall_ns = 0;
  std::uint64_t user_ns = 0;  // From the process accounting; 0 until known.
  std::uint64_t system_ns = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t throttled_ns = 0;
  std::optional<int> exit_status;  // As a shell shows it. Empty if the recorder never saw the end.
  bool signalled = false;
  Paging paging;
};

/// Everything but the samples, snapshots and intervals, which are streamed.
struct Recording {
  Header header;
  std::vector<Module> modules;
  std::vector<Location> locations;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<CallPath> paths;
  std::vector<CodeName> code_names;
  Totals totals;
  std::vector<std::string> notes;   // The recorder's warnings, as sentences.
  std::vector<std::string> damage;  // The parts that could not be read, as sentences.

  bool is_cpu_time(const Sample& sample) const {
    return header.metrics[sample.metric].kind == MetricKind::cpu_time;
  }
};

}  // namespace loopglass::experiment
