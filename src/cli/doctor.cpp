#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "collect/sample/diagnosis.h"
#include "collect/sample/event_names.h"
#include "collect/sample/events.h"
#include "collect/sample/host.h"
#include "machine/cpu.h"
#include "support/text.h"

namespace loopglass::cli {
namespace {

void print_events() {
  for (const std::string& name : sample::available_events()) fmt::print("{}\n", name);
  if (!sample::has_hardware_counters()) return;
  for (const std::string& name : sample::native_event_names()) fmt::print("{}\n", name);
}

void print_diagnosis() {
  const experiment::Host host = sample::describe_host();
  fmt::print("{} ({}), {}, Linux {}\n\n", machine::host_cpu_name(), name_of(host.architecture),
             counted_noun(host.physical_cores, "core"), host.kernel);
  for (const auto& [name, works, detail] : sample::diagnose())
    fmt::print("{:<4}{}\n    {}\n", works ? "yes" : "no", name, detail);
}

}  // namespace

Command doctor_command() {
  const auto only_events = std::make_shared<bool>(false);
  return {.name = "doctor",
          .summary = "Say what works on this machine, and how to get the rest",
          .options = {{"--events", "", "List every event that --events can record here, one a line",
                       only_events.get()}},
          .run = [only_events] {
            *only_events ? print_events() : print_diagnosis();
            return exit_status::done;
          }};
}

}  // namespace loopglass::cli
