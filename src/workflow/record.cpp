#include "workflow/record.h"

#include <cstdio>

#include "machine/cpu.h"
#include "record/recorder.h"

namespace loopglass::workflow {

Recorded record(const RecordRequest& request) {
  return record::record_program(request, machine::host_cpu_name(), [](const std::string& sentence) {
    std::fputs(("loopglass: warning: " + sentence + '\n').c_str(), stderr);
  });
}

}  // namespace loopglass::workflow
