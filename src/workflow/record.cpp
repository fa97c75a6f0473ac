#include "workflow/record.h"

#include "machine/cpu.h"
#include "record/recorder.h"
#include "workflow/messages.h"

namespace loopglass::workflow {

Recorded record(const RecordRequest& request) {
  return record::record_program(request, machine::host_cpu_name(), warn);
}

}  // namespace loopglass::workflow
