#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/profile/profile.h"

// What a comparison needs of one run. It holds no code, so that many runs fit in memory.
namespace loopglass::profile::compare {

enum class Kind : std::uint8_t {
  loop,      // A source loop: all its versions and inlined copies, without its nested loops.
  function,  // A function's code outside loops.
  library,   // A runtime, a library of the system, or the kernel.
  off_cpu,   // The elapsed time that even the busiest thread did not compute.
};

struct Lines {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

inline bool has_users_lines(const Loop& loop) { return loop.source && !loop.source->in_library; }

/// A loop of the same nest with the very same lines, so that the source cannot tell the two apart.
enum class Namesake : std::uint8_t { none, around, within };

/// One part of a run's time. No two overlap, and their times w.r.t. wall time add up to the elapsed time.
struct Piece {
  Kind kind = Kind::loop;
  std::string function;  // In the binary; of other kinds than loops, the piece's name.
  std::string home;      // The function of the source, with no mark of an OpenMP region.
  std::string module;
  std::string build;  // The module's key.
  std::string location;
  std::string called_from;  // Of a library's loop: the user's line that leads to it.
  Category category = Category::exe;
  std::optional<Lines> home_lines;  // Unknown where the function was inlined.
  Loop code;                        // The times of all versions, and the other figures of the hottest.
  std::optional<double> source_iterations;  // If all versions were counted.
  std::optional<std::size_t> parent;        // The loop around it, in Digest::pieces. It comes earlier there.
  bool holds_inner_loops = false;           // Those that another build unrolled completely.
  unsigned parts = 1;  // The source loops that it stands for, where another build has them as one.
  Namesake namesake = Namesake::none;  // The one that it holds.

  const Timing& timing() const { return *code.timing; }
  bool is_innermost() const { return code.is_innermost(); }
  bool has_users_lines() const { return compare::has_users_lines(code); }
};

struct Digest {
  Run run;
  std::vector<Thread> threads;
  std::string folder;
  bool is_named = false;                      // By the user, and not after its folder.
  std::uint32_t workers = 1;                  // Threads that share the work, over all ranks.
  std::string program_build;                  // The key of the module with most of the user's time.
  std::map<std::string, std::string> builds;  // The key of each module of the user's, by name.
  std::string compiler;                       // Of the hottest function that records one.
  std::vector<std::string> flags;
  unsigned vector_bits = 0;
  std::vector<std::string> warnings;
  std::vector<Piece> pieces;
};

/// A piece, and the run that it is of.
struct Side {
  const Piece& piece;
  const Digest& run;
};

/// The profile must be of a run.
Digest digest_of(const Profile& profile);

/// Whether two loops of one build are copies of the same source loop.
bool are_copies(const Loop& a, const Loop& b);

/// Compilers outline and number OpenMP regions differently.
std::string without_region(const std::string& function);

/// Whether its function has no symbol, and so no name that lasts from build to build.
bool is_unnamed(std::string_view function);

}  // namespace loopglass::profile::compare
