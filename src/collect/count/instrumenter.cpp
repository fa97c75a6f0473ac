#include "collect/count/instrumenter.h"

#include "collect/count/x86/instrumenter.h"
#include "support/error.h"

namespace loopglass::count {

std::unique_ptr<Instrumenter> make_instrumenter(Architecture architecture) {
  if (architecture == Architecture::x86_64) return x86::make_instrumenter();
  fail("It is {} code, and only x86-64 code can be counted.", name_of(architecture));
}

}  // namespace loopglass::count
