#include "experiment/folder.h"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <thread>

#include "experiment/layout.h"
#include "experiment/record_file.h"
#include "experiment/recording_reader.h"
#include "support/shared_files.h"

namespace loopglass::experiment {
namespace {
namespace fs = std::filesystem;
using layout::Manifest;

[[noreturn]] void refuse(const fs::path& folder, std::string_view content) {
  throw FolderInUse(fmt::format("{} already holds {}. Choose another folder with -o, or remove it.",
                                folder.string(), content));
}

fs::path recording_path(const fs::path& folder, std::optional<std::uint32_t> rank) {
  return folder / layout::recordings / layout::file_name(rank, layout::recording_suffix);
}

/// The manifest comes before all the rest, so anything of ours that is there without one is someone else's.
void refuse_foreign_files(const fs::path& folder) {
  if (exists_on_server(folder / layout::manifest)) return;
  for (const std::string_view name : layout::own_names)
    if (exists_on_server(folder / name) && !exists_on_server(folder / layout::manifest))
      refuse(folder, fmt::format("something named '{}'", name));
}

/// Thousands of ranks start at once. The higher ones give the lower a moment, so that few race to create the
/// folder.
void yield_to_lower_ranks(const fs::path& folder, std::uint32_t rank) {
  const std::chrono::milliseconds patience(std::min(rank, 1000U));
  for (std::chrono::milliseconds pause(1); pause <= patience && !exists_on_server(folder / layout::manifest);
       pause *= 4)
    std::this_thread::sleep_for(pause);
}

constexpr std::string_view allocation_prefix = "in ";

std::string identity_of(const JobMember& member) {
  return member.job_id.empty() && !member.allocation.empty()
             ? std::string(allocation_prefix) + member.allocation
             : member.job_id;
}

bool is_same_job(const Manifest& manifest, const JobMember& member) {
  if (!manifest.first_rank || manifest.world_size != member.world_size) return false;
  const std::string own = identity_of(member);
  // A launcher may keep the scheduler's variables from the ranks on other nodes.
  return manifest.job_id == own || (own.empty() && manifest.job_id.starts_with(allocation_prefix)) ||
         (manifest.job_id.empty() && member.job_id.empty());
}

/// Returns false if there is one already. Whoever finds the manifest finds all of it.
bool publish_manifest(const fs::path& folder, const Manifest& manifest) {
  const fs::path path = folder / layout::manifest;
  if (exists_on_server(path)) return false;
  const fs::path draft = folder / fmt::format(".manifest-{:08x}", std::random_device()());
  const std::string content = record_file_content(ChunkKind::manifest, manifest);
  const Descriptor file = layout::claim_file(draft);
  bool done = write_all(file.get(), bytes_of(content)) && flush_to_server(file);
  // NFS has links but no exclusive rename; some other file systems have the reverse.
  done = done && (::link(draft.c_str(), path.c_str()) == 0 ||
                  (errno != EEXIST &&
                   ::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0));
  const int cause = errno;
  ::unlink(draft.c_str());
  errno = cause;
  if (!done && cause != EEXIST) fail_with_errno("Cannot write in {}", folder.string());
  return done;
}

/// Returns the rank that created the experiment.
std::uint32_t check_same_job(const fs::path& folder, const std::optional<JobMember>& member) {
  Manifest manifest;
  try {
    manifest = read_record_file<Manifest>(folder / layout::manifest, ChunkKind::manifest);
  } catch (const Error&) {
    refuse(folder, fmt::format("something named '{}'", layout::manifest));
  }
  if (!member || !manifest.first_rank) refuse(folder, "a recording");
  if (!is_same_job(manifest, *member)) refuse(folder, "a recording of another job");
  return *manifest.first_rank;
}

/// Without a job id, only time tells a late rank from a second job's rank that the first job never started.
/// A live recorder writes every second.
std::string check_late_arrival(const fs::path& folder, std::uint32_t first_rank, std::uint32_t rank) {
  constexpr std::int64_t suspect_after_s = 10;
  Recording first;
  try {
    first = read_recording(recording_path(folder, first_rank));
  } catch (const Error&) {
    return "";  // Its recorder has not written its header yet.
  }
  const auto last_write_ns = first.header.start_unix_ns + static_cast<std::int64_t>(first.totals.wall_ns);
  const std::int64_t idle_s = layout::seconds_since({first.header.host.name, last_write_ns}).value_or(0);
  if (idle_s > layout::abandoned_after_s) {
    ::unlink(recording_path(folder, rank).c_str());
    refuse(folder, "a recording of an earlier job");
  }
  if (idle_s <= suspect_after_s && !first.totals.exit_status) return "";
  return fmt::format(
      "Rank {} began after rank {} had stopped, and the launcher gives no job id: they may belong to "
      "different jobs. Give each job a folder of its own.",
      rank, first_rank);
}

}  // namespace

NewRecording begin_recording(const fs::path& folder, const std::string& name,
                             const std::optional<JobMember>& member) {
  Manifest manifest{.name = name};
  if (member) manifest = {name, member->rank, member->world_size, identity_of(*member)};
  const std::optional<std::uint32_t> rank = manifest.first_rank;

  yield_to_lower_ranks(folder, rank.value_or(0));
  layout::make_folder(folder);
  refuse_foreign_files(folder);
  std::optional<std::uint32_t> joined_rank;
  if (!publish_manifest(folder, manifest)) joined_rank = check_same_job(folder, member);

  layout::make_folder(folder / layout::recordings);
  NewRecording recording{layout::claim_file(recording_path(folder, rank))};
  if (!recording.file) refuse(folder, rank ? fmt::format("a recording of rank {}", *rank) : "a recording");
  if (joined_rank && member->job_id.empty())
    recording.warning = check_late_arrival(folder, *joined_rank, *rank);
  return recording;
}

bool holds_another_run(const fs::path& folder, const std::optional<JobMember>& member) {
  try {
    const auto manifest = read_record_file<Manifest>(folder / layout::manifest, ChunkKind::manifest);
    return !member || !is_same_job(manifest, *member);
  } catch (const Error&) {
    return false;
  }
}

bool holds_experiment(const fs::path& folder) {
  try {
    read_record_file<Manifest>(folder / layout::manifest, ChunkKind::manifest);
    return true;
  } catch (const NewerFormat&) {
    return true;
  } catch (const Error&) {
    return !layout::files_in(folder / layout::recordings, layout::recording_suffix).empty();
  }
}

void remove_experiment(const fs::path& folder) {
  if (!holds_experiment(folder)) return;
  for (const std::string_view name : layout::own_names) {
    std::error_code error;
    fs::remove_all(folder / name, error);
    if (error) fail("Cannot remove {}: {}.", (folder / name).string(), error.message());
  }
  ::rmdir(folder.c_str());
}

}  // namespace loopglass::experiment
