#include "advice/toolchain/flags.h"

#include <algorithm>

namespace loopglass::advice {

std::vector<std::string> words_of(std::span<const Flag> flags) {
  std::vector<std::string> words(flags.size());
  std::ranges::transform(flags, words.begin(), &Flag::word);
  return words;
}

bool serves(std::span<const Flag> flags, Switch purpose) {
  return std::ranges::find(flags, purpose, &Flag::purpose) != flags.end();
}

void add_missing(Flags& flags, std::span<const Flag> more) {
  for (const Flag& flag : more) {
    if (std::ranges::find(flags, flag.word, &Flag::word) == flags.end()) flags.push_back(flag);
  }
}

bool relax_arithmetic(std::span<const Flag> flags) {
  return serves(flags, Switch::reorder_sums) || serves(flags, Switch::reciprocals) ||
         serves(flags, Switch::finite_math) || serves(flags, Switch::vector_math);
}

bool change_rounding(std::span<const Flag> flags) {
  return relax_arithmetic(flags) || serves(flags, Switch::native_cpu) ||
         serves(flags, Switch::single_precision_constants);
}

}  // namespace loopglass::advice
