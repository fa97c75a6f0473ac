#include <regex.h>

#include <algorithm>
#include <atomic>

#include "analysis/profile/consistency.h"
#include "analysis/profile_builder/build.h"
#include "analysis/profile_builder/file_labels.h"
#include "analysis/profile_builder/listing.h"
#include "code/binary/demangling.h"
#include "code/binary/names.h"
#include "parallel/parallel_for.h"
#include "support/error.h"
#include "support/text.h"

namespace loopglass::profile {
namespace {

class NamePattern {
 public:
  explicit NamePattern(const std::string& pattern) {
    if (const int code = regcomp(&regex_, pattern.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
      std::array<char, 128> reason{};
      regerror(code, &regex_, reason.data(), reason.size());
      fail("--function {} is not an extended regular expression: {}.", pattern, reason.data());
    }
  }
  NamePattern(const NamePattern&) = delete;
  NamePattern& operator=(const NamePattern&) = delete;
  ~NamePattern() { regfree(&regex_); }

  bool matches(const binary::Function& function) const {
    return matches(function.qualified_symbol()) ||
           std::ranges::any_of(function.aliases,
                               [&](std::string_view alias) { return matches(std::string(alias)); });
  }

 private:
  bool matches(const std::string& symbol) const {
    const auto found_in = [&](const std::string& name) {
      return regexec(&regex_, name.c_str(), 0, nullptr, 0) == 0;
    };
    return found_in(symbol) || found_in(binary::short_name(symbol)) || found_in(binary::demangle(symbol));
  }

  regex_t regex_{};
};

std::vector<const binary::Function*> choose_functions(const binary::Module& elf,
                                                      const std::string& pattern_text) {
  std::optional<NamePattern> pattern;
  if (!pattern_text.empty()) pattern.emplace(pattern_text);
  std::vector<const binary::Function*> chosen;
  for (const binary::Function& function : elf.functions()) {
    if (function.kind != binary::FunctionKind::stub && (!pattern || pattern->matches(function)))
      chosen.push_back(&function);
  }
  if (pattern && chosen.empty()) {
    fail("No function of {} matches --function {}. Leave the option out to list them all.",
         elf.path().string(), pattern_text);
  }
  return chosen;
}

PendingFunction analyze_function(const std::shared_ptr<const ModuleCode>& module,
                                 const binary::Function& function, const Options& options) {
  const auto code = std::make_shared<FunctionCode>(
      FunctionCode{module, &function, flow::recover_flow(*module->elf, function, *module->decoder)});
  PendingFunction pending = begin_function(code, Category::exe, options.libraries);
  assess_loops(pending, {}, {}, options.libraries);
  if (options.assess_functions) assess_function(pending, {}, options.libraries);
  if (!options.keep_code) pending.function.code = nullptr;
  return pending;
}

}  // namespace

Profile analyze_binary(const std::filesystem::path& file, const Options& options) {
  const auto module = std::make_shared<ModuleCode>(ModuleCode{.elf = std::make_unique<binary::Module>(file)});
  const Architecture architecture = module->elf->architecture();
  module->cpu = std::make_shared<machine::Cpu>(
      architecture, options.cpu.empty() ? machine::default_cpu_name(architecture) : options.cpu);
  module->decoder = isa::make_decoder(architecture, module->cpu->vector_bits());
  const std::vector<const binary::Function*> functions =
      choose_functions(*module->elf, options.function_pattern);
  module->debug = std::make_unique<binary::DebugInfo>(*module->elf, functions);

  constexpr std::size_t batch_size = 8192;
  Lister lister(functions.size());
  std::atomic<std::size_t> done = 0;
  for (std::size_t first = 0; first < functions.size(); first += batch_size) {
    std::vector<PendingFunction> all_pending(std::min(batch_size, functions.size() - first));
    parallel_for(all_pending.size(), [&](std::size_t i) {
      all_pending[i] = analyze_function(module, *functions[first + i], options);
      options.progress("Analysing functions", ++done, functions.size());
    });
    lister.add(std::move(all_pending));
  }

  Listing listing = std::move(lister).finish();
  Profile profile{
      .cpu = module->cpu, .functions = std::move(listing.functions), .loops = std::move(listing.loops)};
  const bool has_debug_info = std::ranges::any_of(
      profile.functions, [](const Function& function) { return function.unit != nullptr; });
  const std::string path = std::filesystem::absolute(file).lexically_normal();
  const auto modified = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(file));
  profile.modules.push_back(
      {.name = std::string(file_name(path)),
       .path = path,
       .key = module->elf->build_id(),
       .modified_unix_ns = std::chrono::nanoseconds(modified.time_since_epoch()).count(),
       .has_debug_info = has_debug_info});
  if (!module->debug->problem().empty()) {
    profile.warnings.push_back(module->debug->problem());
  } else if (!has_debug_info) {
    profile.warnings.push_back(
        fmt::format("{} has no debug information, so its loops have no source lines. Build it with -g.",
                    file_name(path)));
  }
  tell_files_apart(profile);
  check_consistency(profile);
  return profile;
}

}  // namespace loopglass::profile
