#include "code/binary/dwarf/sources.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>

#include <deque>

#include "code/binary/compression.h"
#include "code/binary/debug_files.h"
#include "code/binary/module_state.h"
#include "code/binary/object_file.h"
#include "support/error.h"

namespace loopglass::binary::dwarf {
namespace {

using llvm::DWARFSection;
using llvm::StringRef;
using std::filesystem::path;

/// Gives LLVM the sections that lines and inline chains need, and no others: locations and macros are often
/// half of a file, and would have to be decompressed too.
class Sections final : public llvm::DWARFObject {
 public:
  explicit Sections(const ElfFile& elf) : elf_(elf) {
    for (const std::string_view name :
         {"info", "abbrev", "line", "line_str", "str", "str_offsets", "ranges", "rnglists", "addr",
          "abbrev.dwo", "str.dwo", "str_offsets.dwo", "rnglists.dwo", "cu_index"}) {
      const Section* section = elf.section(fmt::format(".debug_{}", name));
      if (section == nullptr) section = elf.section(fmt::format(".zdebug_{}", name));
      sections_[name] = section == nullptr ? DWARFSection() : load(*section);
    }
    // With -fdebug-types-section each type has a section of this name too.
    for (const Section& section : elf.sections())
      if (section.name == ".debug_info.dwo") split_info_.push_back(load(section));
  }

  using Visitor = llvm::function_ref<void(const DWARFSection&)>;
  void forEachInfoSections(Visitor visit) const override { visit(sections_.at("info")); }
  void forEachInfoDWOSections(Visitor visit) const override { llvm::for_each(split_info_, visit); }
  StringRef getAbbrevSection() const override { return sections_.at("abbrev").Data; }
  StringRef getLineStrSection() const override { return sections_.at("line_str").Data; }
  StringRef getStrSection() const override { return sections_.at("str").Data; }
  StringRef getAbbrevDWOSection() const override { return sections_.at("abbrev.dwo").Data; }
  StringRef getStrDWOSection() const override { return sections_.at("str.dwo").Data; }
  StringRef getCUIndexSection() const override { return sections_.at("cu_index").Data; }
  const DWARFSection& getLineSection() const override { return sections_.at("line"); }
  const DWARFSection& getStrOffsetsSection() const override { return sections_.at("str_offsets"); }
  const DWARFSection& getRangesSection() const override { return sections_.at("ranges"); }
  const DWARFSection& getRnglistsSection() const override { return sections_.at("rnglists"); }
  const DWARFSection& getAddrSection() const override { return sections_.at("addr"); }
  const DWARFSection& getStrOffsetsDWOSection() const override { return sections_.at("str_offsets.dwo"); }
  const DWARFSection& getRnglistsDWOSection() const override { return sections_.at("rnglists.dwo"); }

  StringRef getFileName() const override { return elf_.name(); }
  bool isLittleEndian() const override { return true; }
  std::uint8_t getAddressSize() const override { return 8; }
  std::optional<llvm::RelocAddrEntry> find(const DWARFSection&, std::uint64_t) const override { return {}; }

 private:
  DWARFSection load(const Section& section) {
    std::optional<Buffer> copy = decompress(section);
    if (elf_.is_object_file() && !section.name.ends_with(".dwo") && section.name != ".debug_cu_index") {
      if (!copy) copy.emplace(section.bytes.begin(), section.bytes.end());
      relocate_debug_section(elf_, section, *copy);
    }
    return {.Data = text_of(copy ? Bytes(copies_.emplace_back(std::move(*copy))) : section.bytes)};
  }

  const ElfFile& elf_;
  std::map<std::string_view, DWARFSection> sections_;
  std::vector<DWARFSection> split_info_;
  std::deque<Buffer> copies_;
};

bool points_into_shared_file(llvm::dwarf::Form form) {
  using namespace llvm::dwarf;
  return form == DW_FORM_GNU_strp_alt || form == DW_FORM_GNU_ref_alt || form == DW_FORM_strp_sup ||
         form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8;
}

}  // namespace

struct Sources::File {
  std::unique_ptr<ElfFile> elf;  // Empty where the module owns it.
  std::unique_ptr<llvm::DWARFContext> context;
};

Sources::Sources(const Module& module) : module_(module), main_(open(module.state().dwarf_file())) {}
Sources::~Sources() = default;

llvm::DWARFContext& Sources::main() { return *main_->context; }

void Sources::note_problem(std::string clause) {
  if (problem_.empty()) problem_ = std::move(clause);
}

std::unique_ptr<Sources::File> Sources::open(const ElfFile& elf) {
  const auto on_damage = [this](llvm::Error error) {
    note_problem(fmt::format("it is damaged ({})", llvm::toString(std::move(error))));
  };
  auto file = std::make_unique<File>();
  file->context =
      std::make_unique<llvm::DWARFContext>(std::make_unique<Sections>(elf), "", on_damage, on_damage);
  return file;
}

llvm::DWARFContext* Sources::shared() {
  if (!shared_) {
    std::unique_ptr<ElfFile> elf =
        find_shared_debug_file(module_.state().dwarf_file(), module_.state().options);
    if (!elf)
      note_problem("the file that it shares with others (.gnu_debugaltlink or .debug_sup) was not found");
    shared_ = elf ? open(*elf) : nullptr;
    if (elf) (*shared_)->elf = std::move(elf);
  }
  return *shared_ ? (*shared_)->context.get() : nullptr;
}

llvm::DWARFUnit* Sources::split_unit_in(const path& path, std::uint64_t id) {
  auto [known, is_new] = split_.try_emplace(path);
  std::unique_ptr<File>& file = known->second;
  if (std::unique_ptr<ElfFile> elf = is_new ? try_open(path) : nullptr) {
    file = open(*elf);
    file->elf = std::move(elf);
  }
  return file ? file->context->getDWOCompileUnitForHash(id) : nullptr;
}

llvm::DWARFUnit& Sources::full_unit(llvm::DWARFUnit& unit) {
  const llvm::DWARFDie root = unit.getUnitDIE();
  const path name = text(root, {llvm::dwarf::DW_AT_dwo_name, llvm::dwarf::DW_AT_GNU_dwo_name});
  if (name.empty() || !unit.getDWOId()) return unit;
  const path written = text(root, llvm::dwarf::DW_AT_comp_dir) / name;
  for (const path& candidate :
       split_file_candidates(module_.state().file, module_.state().options, written)) {
    llvm::DWARFUnit* split = split_unit_in(candidate, *unit.getDWOId());
    if (split == nullptr) continue;
    // Addresses, and before DWARF 5 ranges too, stay in the linked file.
    const llvm::DWARFObject& linked = main().getDWARFObj();
    split->setSkeletonUnit(&unit);
    if (const auto base = unit.getAddrOffsetSectionBase())
      split->setAddrOffsetSection(&linked.getAddrSection(), *base);
    if (unit.getVersion() < 5)
      split->setRangesSection(&linked.getRangesSection(), root.getRangesBaseAttribute().value_or(0));
    return *split;
  }
  note_problem(fmt::format("{} is missing or from another build", written.string()));
  return unit;
}

std::string_view Sources::text(const llvm::DWARFDie& entry,
                               llvm::ArrayRef<llvm::dwarf::Attribute> attributes) {
  const std::optional<llvm::DWARFFormValue> value = entry.find(attributes);
  if (!value || !points_into_shared_file(value->getForm())) return llvm::dwarf::toStringRef(value);
  if (shared() == nullptr) return {};
  return string_at(bytes_of(shared()->getDWARFObj().getStrSection()), value->getRawUValue());
}

llvm::DWARFDie Sources::origin(const llvm::DWARFDie& entry) {
  const auto value = entry.find({llvm::dwarf::DW_AT_abstract_origin, llvm::dwarf::DW_AT_specification});
  if (!value) return {};
  if (!points_into_shared_file(value->getForm())) return entry.getAttributeValueAsReferencedDie(*value);
  return shared() == nullptr ? llvm::DWARFDie() : shared()->getDIEForOffset(value->getRawUValue());
}

}  // namespace loopglass::binary::dwarf
