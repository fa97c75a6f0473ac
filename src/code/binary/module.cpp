#include "code/binary/module.h"

#include <algorithm>

#include "code/binary/debug_files.h"
#include "code/binary/function_bounds.h"
#include "code/binary/module_state.h"
#include "code/binary/object_file.h"
#include "code/binary/outlined_regions.h"
#include "code/binary/symbols.h"
#include "support/error.h"

namespace loopglass::binary {
namespace {

constexpr auto range_start = [](const auto& holder) { return holder.range.begin; };

void load(Module::State& state) {
  ElfFile& file = state.file;
  if (file.is_object_file()) {
    state.image = link_object(file);
  } else if (!has_dwarf(file)) {
    state.debug_file = find_debug_file(file, state.options);
    if (!state.debug_file) state.symbol_file = embedded_symbol_file(file);
  }
  for (const ElfFile* source : {&file, state.debug_file.get(), state.symbol_file.get()})
    if (source != nullptr) add_code_symbols(*source, state.symbols);
  sort_symbols(state.symbols);
  if (file.is_object_file()) return;
  if (file.segment(PT_LOAD) == nullptr)
    fail("{} holds no code: it is a separate debug file, or damaged. Give the program itself.", file.name());
  state.image = load_image(file, state.symbols);
}

void index_functions(Module::State& state) {
  state.unwind_entries = read_unwind_entries(state.file, state.image);
  state.functions = find_functions(state.file, state.image, state.symbols, state.unwind_entries);
  find_region_parents(state.functions, state.image, state.file);
  std::erase_if(state.unwind_entries, [](const UnwindEntry& entry) { return !entry.exception_table; });
  std::ranges::sort(state.unwind_entries, {}, range_start);
  for (const Function& function : state.functions)
    for (const AddressRange& range : function.ranges) state.ranges.push_back({range, &function});
  std::ranges::sort(state.ranges, {}, range_start);
}

}  // namespace

Module::Module(const std::filesystem::path& path, const ModuleOptions& options)
    : state_(new State{.path = path, .options = options, .file = ElfFile(path)}) {
  state_->build_id = state_->file.build_id();
  load(*state_);
  index_functions(*state_);
}

Module::~Module() = default;

const std::filesystem::path& Module::path() const { return state_->path; }
Architecture Module::architecture() const { return state_->file.architecture(); }
const std::string& Module::build_id() const { return state_->build_id; }
bool Module::has_debug_info() const { return has_dwarf(state_->dwarf_file()); }
Bytes Module::bytes_at(LinkAddress address) const { return state_->image.bytes_at(address); }
std::span<const Function> Module::functions() const { return state_->functions; }

bool Module::is_statically_linked() const {
  const ElfFile& file = state_->file;
  if (file.is_object_file() || file.segment(PT_INTERP) != nullptr) return false;
  const Segment* dynamic = file.segment(PT_DYNAMIC);
  // A static PIE has a dynamic segment like a library's, but for this flag.
  return dynamic == nullptr ||
         std::ranges::any_of(entries_of<Elf64_Dyn>(dynamic->bytes), [](Elf64_Dyn entry) {
           return entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0;
         });
}

std::optional<LinkAddress> Module::link_address(FileOffset offset) const {
  for (const Segment& segment : state_->file.segments()) {
    const std::uint64_t inside = offset.value - segment.header.p_offset;
    if (segment.header.p_type == PT_LOAD && inside < segment.bytes.size())
      return LinkAddress{segment.header.p_vaddr + inside};
  }
  return std::nullopt;
}

std::optional<LinkAddress> Module::pointer_at(LinkAddress address) const {
  const Image& image = state_->image;
  if (const auto found = image.pointers.find(address); found != image.pointers.end()) return found->second;
  if (image.imports.contains(address)) return std::nullopt;
  return value_at<LinkAddress>(image.bytes_at(address), 0);
}

const Function* Module::function_at(LinkAddress address) const {
  const auto after = std::ranges::upper_bound(state_->ranges, address, {}, range_start);
  if (after == state_->ranges.begin()) return nullptr;
  return std::prev(after)->range.contains(address) ? std::prev(after)->function : nullptr;
}

std::vector<LandingPad> Module::landing_pads(const Function& function) const {
  const std::vector<UnwindEntry>& entries = state_->unwind_entries;
  std::vector<LandingPad> pads;
  for (const AddressRange& range : function.ranges) {
    auto entry = std::ranges::lower_bound(entries, range.begin, {}, range_start);
    for (; entry != entries.end() && entry->range.begin < range.end; ++entry)
      for (const LandingPad& pad : read_landing_pads(*entry, state_->image))
        if (function_at(pad.pad) == &function) pads.push_back(pad);
  }
  return pads;
}

std::string_view Module::callee_symbol(LinkAddress target) const {
  const Image& image = state_->image;
  if (const auto import = image.imports.find(target); import != image.imports.end()) return import->second;
  const Function* function = function_at(target);
  if (function == nullptr) {
    target = pointer_at(target).value_or(target);  // A slot that the linker filled.
    function = function_at(target);
  }
  if (function != nullptr && function->entry == target) return function->symbol;
  const auto symbol = std::ranges::lower_bound(state_->symbols, target, {}, &Symbol::address);
  return symbol != state_->symbols.end() && symbol->address == target ? symbol->name : "";
}

}  // namespace loopglass::binary
