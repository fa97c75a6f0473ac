#include "code/binary/names.h"
#include "code/binary/demangling.h"

#include "code/binary/symbol_name.h"
#include "fuzzer.h"

using namespace loopglass;

// The input is a text that a module holds: a symbol, a name in its DWARF, or its producer.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = text_of({data, size});
  binary::demangle(text);
  for (const bool is_fortran : {false, true}) binary::parse_symbol(text, is_fortran);
  binary::shorten(text);
  binary::describe_producer(text);
  return 0;
}
