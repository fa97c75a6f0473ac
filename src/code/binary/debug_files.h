#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "code/binary/elf_file.h"
#include "code/binary/module.h"

namespace loopglass::binary {

bool has_dwarf(const ElfFile& file);

/// Null if it is missing, unreadable or damaged: a module is usable without its debug files.
std::unique_ptr<ElfFile> try_open(const std::filesystem::path& path);

/// The file that the module's build id or .gnu_debuglink leads to, if it is from the same build.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const ModuleOptions& options);

/// The file into which dwz moved what several debug files share.
std::unique_ptr<ElfFile> find_shared_debug_file(const ElfFile& debug_file, const ModuleOptions& options);

/// Where the split DWARF that the compiler wrote to `written` may be now, in a .dwo or a .dwp file.
std::vector<std::filesystem::path> split_file_candidates(const ElfFile& file, const ModuleOptions& options,
                                                         const std::filesystem::path& written);

/// The compressed symbol table that Fedora and Red Hat leave in stripped files, as .gnu_debugdata.
std::unique_ptr<ElfFile> embedded_symbol_file(const ElfFile& file);

}  // namespace loopglass::binary
