#include "fuzzer.h"
#include "maqao/oneview.h"

using namespace loopglass;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  // The first character decides between JSON and Lua. A crash of Lua's process comes back as an
  // InternalError.
  const testing::MemoryFile file({data, size});
  const maqao::OneviewJob job = maqao::parse_oneview({"-WS", "-c=" + file.path()});
  testing::require(!job.runs.empty() || !job.inputs.empty() || !job.folder.empty());
  for (const maqao::OneviewRun& run : job.runs) testing::require(!run.program.empty());
  return 0;
} catch (const Error&) {
  return 0;
}
