#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "code/binary/debug_info.h"
#include "harness/scratch.h"

namespace loopglass::binary {

inline const Function& function_named(const Module& module, std::string_view part) {
  for (const Function& function : module.functions())
    if (function.kind == FunctionKind::named && function.symbol.find(part) != std::string::npos)
      return function;
  throw std::runtime_error("no function is named " + std::string(part));
}

inline std::vector<const Function*> all_functions(const Module& module) {
  std::vector<const Function*> functions;
  for (const Function& function : module.functions()) functions.push_back(&function);
  return functions;
}

struct Line {
  LinkAddress address;
  std::optional<LinkAddress> target;  // Of a direct jump or call.
  std::string text;
};

/// A function's main part, according to llvm-objdump.
inline std::vector<Line> disassemble(const testing::Scratch& scratch, const Module& module,
                                     const Function& function) {
  std::istringstream output(scratch.shell("llvm-objdump-22 --no-show-raw-insn '--disassemble-symbols=" +
                                          function.symbol + "' " + module.path().string()));
  std::vector<Line> lines;
  for (std::string text; std::getline(output, text);) {
    if (!text.starts_with(' ')) continue;
    Line line{.address = {std::stoull(text, nullptr, 16)}, .text = text};
    if (const std::size_t label = text.find(" <"); label != std::string::npos)
      line.target = {std::stoull(text.substr(text.rfind("0x", label)), nullptr, 16)};
    if (function.ranges.front().contains(line.address)) lines.push_back(line);
  }
  return lines;
}

}  // namespace loopglass::binary
