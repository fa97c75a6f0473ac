#include "workflow/record.h"

#include "collect/launch/crash_guard.h"
#include "collect/sample/recorder.h"
#include "machine/cpu.h"
#include "workflow/messages.h"

namespace loopglass::workflow {

Recorded record(const RecordRequest& request) {
  launch::guard_against_crashes();
  return sample::record_program(request, machine::host_cpu_name(), warn);
}

}  // namespace loopglass::workflow
