#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <map>
#include <memory>
#include <string>

#include "code/binary/elf_file.h"
#include "code/binary/module.h"

// Only the files of this folder may include this header, which brings in LLVM's.
namespace loopglass::binary::dwarf {

/// The files that hold one module's DWARF: the main one, the one shared through dwz, and the split ones.
class Sources {
 public:
  explicit Sources(const Module& module);
  ~Sources();

  llvm::DWARFContext& main();
  /// The unit with the entries of `unit`: itself, unless it is split and the other half is found.
  llvm::DWARFUnit& full_unit(llvm::DWARFUnit& unit);

  // LLVM's own accessors do not follow references into the shared file.
  std::string_view text(const llvm::DWARFDie& entry, llvm::ArrayRef<llvm::dwarf::Attribute> attributes);
  /// The entry that this one completes or is a copy of, if any.
  llvm::DWARFDie origin(const llvm::DWARFDie& entry);

  /// Keeps the first clause that it is given.
  void note_problem(std::string clause);
  const std::string& problem() const { return problem_; }

 private:
  struct File;
  std::unique_ptr<File> open(const ElfFile& elf);
  llvm::DWARFContext* shared();
  llvm::DWARFUnit* split_unit_in(const std::filesystem::path& path, std::uint64_t id);

  const Module& module_;
  std::string problem_;
  std::unique_ptr<File> main_;
  std::optional<std::unique_ptr<File>> shared_;  // Empty until it is looked for.
  std::map<std::filesystem::path, std::unique_ptr<File>> split_;
};

}  // namespace loopglass::binary::dwarf
