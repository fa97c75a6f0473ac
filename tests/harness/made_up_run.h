#pragma once

#include <algorithm>
#include <string>

#include "analysis/profile_builder/build.h"
#include "code/binary/module.h"
#include "experiment/folder.h"
#include "experiment/recording_writer.h"
#include "harness/scratch.h"

namespace loopglass::testing {

/// An experiment whose samples the test places itself, in a real binary, so that every figure is known
/// exactly.
class MadeUpRun {
 public:
  static constexpr std::uint64_t millisecond = 1'000'000;

  explicit MadeUpRun(std::string_view source, std::string_view compiler = "gcc -O1 -g")
      : binary_(scratch_.build(std::string(compiler) + " -shared -fPIC", "kernel.c", source)),
        loops_(profile::analyze_binary(binary_, {})),
        writer_(experiment::begin_recording(scratch_ / "run", "", std::nullopt).file,
                {.host = {.name = "node", .cpu = "skylake", .logical_cpus = 64, .allowed_cpus = 64},
                 .command = {"kernel"},
                 .requested_hz = 1000}) {
    const binary::Module elf(binary_);
    module_ = writer_.add_module({.path = binary_, .key = elf.build_id()});
    process_ = writer_.add_process({.pid = 1, .executable = module_});
  }

  experiment::ThreadIndex add_thread(std::uint64_t unsampled_kernel_ms = 0) {
    return writer_.add_thread(
        {.process = process_, .tid = ++last_tid_, .unsampled_kernel_ns = unsampled_kernel_ms * millisecond});
  }

  /// In a library that gcc links, code lies at the file offset of its address.
  experiment::LocationIndex in_loop(std::string_view function, profile::Level level) {
    const auto loop = std::ranges::find_if(loops_.loops, [&](const profile::Loop& one) {
      return loops_.functions[one.function].name == function && one.level == level;
    });
    return writer_.intern({module_, {loop->address.value}});
  }

  experiment::LocationIndex at_start_of(std::string_view function) {
    return writer_.intern({module_, {code_of(function).front().address.value}});
  }

  experiment::LocationIndex at_call_in(std::string_view function) {
    const auto& code = code_of(function);
    return writer_.intern(
        {module_, {std::ranges::find_if(code, &isa::Instruction::is_call)->address.value + 1}});
  }

  /// One sample a millisecond, from `start_ms` on.
  void spend(experiment::ThreadIndex thread, experiment::LocationIndex location, std::uint64_t start_ms,
             std::uint64_t length_ms, const std::vector<experiment::LocationIndex>& callers = {}) {
    const experiment::PathIndex path =
        callers.empty() ? experiment::no_path : writer_.intern(experiment::CallPath{callers, true});
    for (std::uint64_t ms = start_ms; ms < start_ms + length_ms; ++ms)
      writer_.add_sample({ms * millisecond, millisecond, thread, location, path});
  }

  profile::Profile finish(std::uint64_t wall_ms, const profile::Options& options = {},
                          std::uint64_t accounted_ms = 0) {
    writer_.flush(
        {.wall_ns = wall_ms * millisecond, .user_ns = accounted_ms * millisecond, .exit_status = 0});
    return profile::build_profile(experiment::Experiment::open(scratch_ / "run"), options);
  }

 private:
  const std::vector<isa::Instruction>& code_of(std::string_view function) const {
    return std::ranges::find(loops_.functions, function, &profile::Function::name)
        ->code->flow.graph.instructions;
  }

  Scratch scratch_;
  std::filesystem::path binary_;
  profile::Profile loops_;
  experiment::RecordingWriter writer_;
  experiment::ModuleIndex module_ = 0;
  experiment::ProcessIndex process_ = 0;
  std::uint32_t last_tid_ = 0;
};

}  // namespace loopglass::testing
