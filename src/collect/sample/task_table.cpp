#include "collect/sample/task_table.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace loopglass::sample {
namespace {

constexpr std::array<std::string_view, 4> gpu_runtimes = {"libcuda.so", "libamdhip64.so",
                                                          "libhsa-runtime64.so", "libze_intel_gpu.so"};

}  // namespace

TaskTable::TaskTable(experiment::RecordingWriter& writer, std::optional<launch::JobPlace> place)
    : writer_(writer), own_place_(std::move(place)) {}

ProcessState& TaskTable::process(std::uint32_t pid) {
  const auto [entry, is_new] = processes_.try_emplace(pid);
  ProcessState& process = entry->second;
  if (is_new) {
    process.facts.pid = pid;
    if (own_place_) {
      process.facts.rank = own_place_->rank;
      process.facts.world_size = own_place_->world_size;
    }
    process.index = writer_.add_process(process.facts);
  }
  return process;
}

ThreadState& TaskTable::thread(std::uint32_t pid, std::uint32_t tid, std::uint64_t time_ns) {
  if (const auto known = live_threads_.find(tid); known != live_threads_.end()) {
    if (known->second->pid == pid) return *known->second;
    end_thread(tid, known->second->last_seen_ns);
  }
  ProcessState& owner = process(pid);
  ++owner.live_threads;
  const experiment::Thread facts{.process = owner.index, .tid = tid, .start_ns = time_ns};
  ThreadState& thread = threads_.emplace_back(ThreadState{writer_.add_thread(facts), facts, pid, time_ns});
  thread.process = &owner;
  live_threads_[tid] = &thread;
  return thread;
}

void TaskTable::start_task(std::uint32_t pid, std::uint32_t tid, std::uint32_t parent_pid,
                           std::uint64_t time_ns) {
  end_thread(tid, time_ns);
  thread(pid, tid, time_ns);
  const auto parent = processes_.find(parent_pid);
  if (tid != pid || parent == processes_.end()) return;
  ProcessState& child = process(pid);
  child.facts = parent->second.facts;
  child.facts.pid = pid;
  child.code = parent->second.code;
  child.awaits_executable = parent->second.awaits_executable;
  child.environment_unread = parent->second.environment_unread;
  save(child);
}

void TaskTable::start_program(std::uint32_t pid, const std::string& name, std::uint64_t time_ns) {
  thread(pid, pid, time_ns);
  ProcessState& changed = process(pid);
  changed.code = {};
  changed.awaits_executable = true;
  changed.environment_unread = true;
  changed.facts.name = name;
  changed.facts.executable.reset();
  changed.facts.is_launcher = launch::is_launcher(name);
  save(changed);
}

void TaskTable::end_thread(std::uint32_t tid, std::uint64_t time_ns) {
  const auto known = live_threads_.find(tid);
  if (known == live_threads_.end()) return;
  ThreadState& thread = *known->second;
  live_threads_.erase(known);
  thread.facts.end_ns = time_ns;
  save(thread);
  if (--process(thread.pid).live_threads == 0) processes_.erase(thread.pid);
}

void TaskTable::note_file(ProcessState& process, experiment::ModuleIndex module, std::string_view path) {
  const std::string_view name = file_name(path);
  if (std::exchange(process.awaits_executable, false)) {
    process.facts.executable = module;
    // The kernel cuts a process's name at 15 characters.
    if (name.starts_with(process.facts.name)) process.facts.name = name;
    process.facts.is_launcher = process.facts.is_launcher || launch::is_launcher(name);
    save(process);
  } else if (std::ranges::any_of(gpu_runtimes,
                                 [&](std::string_view runtime) { return name.starts_with(runtime); })) {
    process.facts.uses_gpu = true;
    save(process);
  }
}

void TaskTable::set_place(ProcessState& process, const launch::JobPlace& place) {
  process.facts.rank = place.rank;
  process.facts.world_size = place.world_size;
  save(process);
}

void TaskTable::save(ProcessState& process) {
  if (process.facts.is_launcher) {
    process.facts.rank.reset();
    process.facts.world_size.reset();
  }
  writer_.update_process(process.index, process.facts);
}

std::vector<ThreadState*> TaskTable::live_threads() {
  std::vector<ThreadState*> live;
  live.reserve(live_threads_.size());
  for (const auto& [tid, thread] : live_threads_) live.push_back(thread);
  return live;
}

}  // namespace loopglass::sample
