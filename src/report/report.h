#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "advice/advisor/advice.h"
#include "analysis/profile/profile.h"

namespace loopglass::report {

struct Report {
  profile::Profile profile;
  advice::Advice advice;

  /// Those of the profile, then those about the run.
  std::vector<std::string> warnings() const;
};

struct SourceOptions {
  bool embed = true;
  std::vector<std::filesystem::path> folders;  // Searched for sources that have moved.
  binary::LibraryFolders libraries;
};

struct TextOptions {
  unsigned width = 100;
  bool color = false;
  bool summary_only = false;  // The short form that ends a run.
};

void write_text(std::ostream& out, const Report& report, const TextOptions& options);
/// One loop's facts, the model's cycles, and why each rule did or did not apply.
void write_explanation(std::ostream& out, const Report& report, profile::LoopId loop,
                       const TextOptions& options);
void write_json(std::ostream& out, const Report& report);
void write_csv(std::ostream& out, const Report& report);
void write_html(std::ostream& out, const Report& report, const SourceOptions& sources);
void write_xlsx(std::ostream& out, const Report& report);
void write_folded(std::ostream& out, const Report& report);
void write_pprof(std::ostream& out, const Report& report);

}  // namespace loopglass::report
