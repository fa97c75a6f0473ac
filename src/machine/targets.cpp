#include "machine/targets.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace loopglass::machine {
namespace {

using isa::Extension;

std::optional<Extension> of_x86(llvm::StringRef target) {
  if (llvm::X86::parseArchX86(target) == llvm::X86::CK_None) return std::nullopt;
  llvm::SmallVector<llvm::StringRef> features;
  llvm::X86::getFeaturesForCPU(target, features);
  // The list leaves out what its entries imply.
  if (llvm::is_contained(features, "avx512f") || llvm::is_contained(features, "avx512vl"))
    return Extension::avx512;
  if (llvm::is_contained(features, "avx2")) return Extension::avx2;
  return llvm::is_contained(features, "avx") ? Extension::avx : Extension::base;
}

std::optional<Extension> of_aarch64(llvm::StringRef target) {
  const auto [name, modifiers] = target.split('+');
  llvm::AArch64::ExtensionSet extensions;
  if (const auto cpu = llvm::AArch64::parseCpu(name)) {
    extensions.addCPUDefaults(*cpu);
  } else if (const auto* architecture = llvm::AArch64::parseArch(name)) {
    extensions.addArchDefaults(*architecture);
  } else {
    return std::nullopt;
  }
  for (const llvm::StringRef modifier : llvm::split(modifiers, '+')) extensions.parseModifier(modifier);
  return extensions.Enabled.test(llvm::AArch64::AEK_SVE) ? Extension::sve : Extension::base;
}

}  // namespace

std::optional<Extension> vector_extension_of_target(Architecture architecture, std::string_view target) {
  return architecture == Architecture::x86_64 ? of_x86(target) : of_aarch64(target);
}

}  // namespace loopglass::machine
