#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "report/report.h"

namespace loopglass::workflow {

/// The width and colours that suit a descriptor: colour only on a terminal, and not with NO_COLOR.
report::TextOptions text_options_for(int fd);

/// Where a report goes: a file, or with an empty name standard output.
class Output {
 public:
  /// Throws Error at once if it is plain that the file cannot be written, before any long work.
  Output(std::string file, bool is_binary);

  report::TextOptions text_options() const;
  /// A file keeps its old content until the new is whole.
  void write(const std::function<void(std::ostream&)>& writer) const;

 private:
  std::string file_;
};

}  // namespace loopglass::workflow
