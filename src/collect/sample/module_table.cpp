#include "collect/sample/module_table.h"

#include <fmt/core.h>

namespace loopglass::sample {

using experiment::Module;
using experiment::ModuleIndex;
using experiment::ModuleKind;
using experiment::OpenFile;

namespace {

bool names_a_file(std::string_view path) {
  for (const std::string_view memory : {"//", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:"}) {
    if (path.starts_with(memory)) return false;
  }
  return path.starts_with('/');
}

}  // namespace

ModuleTable::ModuleTable(experiment::RecordingWriter& writer, experiment::ModuleKeeper& keeper,
                         Architecture architecture)
    : writer_(writer), keeper_(keeper), architecture_(architecture) {}

ModuleIndex ModuleTable::add(const Module& module, std::uint32_t live_pid) {
  const auto [known, is_new] = by_path_and_key_.try_emplace({module.path, module.key});
  if (is_new) {
    known->second = writer_.add_module(module);
    entries_.resize(known->second + 1);
    entries_.back() = {module, live_pid};
  }
  return known->second;
}

ModuleIndex ModuleTable::kernel() { return add({ModuleKind::kernel, "[kernel]"}); }

ModuleIndex ModuleTable::anonymous() { return add({ModuleKind::anonymous, "[anonymous]"}); }

ModuleIndex ModuleTable::index_of(const CodeMapped& mapping, std::uint32_t live_pid, std::int64_t unix_ns) {
  if (mapping.path == "[vdso]") {
    if (!vdso_) vdso_ = keeper_.identify_vdso();
    const bool is_ours =
        architecture_ == host_architecture && (mapping.build_id.empty() || mapping.build_id == vdso_->key);
    return add(is_ours ? *vdso_ : Module{ModuleKind::vdso, mapping.path, mapping.build_id});
  }
  if (!names_a_file(mapping.path)) return anonymous();
  if (!mapping.build_id.empty()) {
    const auto known = by_path_and_key_.find({mapping.path, mapping.build_id});
    if (known != by_path_and_key_.end()) return known->second;
  }
  return add(keeper_.identify({mapping.path, mapping.build_id, mapping.inode, unix_ns, live_pid}), live_pid);
}

ModuleCode* ModuleTable::code_of(ModuleIndex index) {
  Entry& entry = entries_[index];
  if (!entry.code) entry.code = open_code(entry);
  return entry.code->get();
}

std::unique_ptr<ModuleCode> ModuleTable::open_code(const Entry& entry) const {
  if (entry.module.key.empty()) return nullptr;
  const auto code_in = [&](std::optional<OpenFile> file) {
    const bool is_recorded_build = file && experiment::ElfFile(*file).key() == entry.module.key;
    return is_recorded_build ? std::make_unique<ModuleCode>(ElfImage(std::move(file)), architecture_)
                             : nullptr;
  };
  if (entry.module.kind == ModuleKind::vdso) return code_in(OpenFile::holding(experiment::vdso_image()));
  if (auto code = code_in(OpenFile::open(entry.module.path))) return code;
  // A running executable outlives its deletion.
  return code_in(OpenFile::open(fmt::format("/proc/{}/exe", entry.live_pid)));
}

}  // namespace loopglass::sample
