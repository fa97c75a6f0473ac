#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/address.h"

namespace loopglass::count {

struct TargetFunction {
  LinkAddress entry;
  std::string refusal;  // A sentence, if it is settled already that it is to be left alone.
};

/// The functions of one module that are to be counted.
struct Target {
  std::string module_key;
  std::filesystem::path elf;  // Read only if some function has no refusal.
  std::vector<TargetFunction> functions;
};

}  // namespace loopglass::count
