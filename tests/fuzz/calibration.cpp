#include "machine/calibration.h"

#include "fuzzer.h"

using namespace loopglass;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const machine::Calibration calibration = machine::parse_calibration(text_of({data, size}));
  const std::string text = machine::to_text(calibration);
  testing::require(machine::to_text(machine::parse_calibration(text)) == text);
  return 0;
} catch (const Error&) {
  return 0;
}
