#include <link.h>

#include "collect/agent/counter/agent.h"
#include "collect/agent/counter/kernel.h"

namespace loopglass::agent::counter {
namespace {

constexpr int jump_bytes = 5;
constexpr int short_jump_bytes = 2;

/// Where a module's image was last put. It serves again if the module is reloaded at the same place.
struct Placement {
  std::uint64_t bias;
  std::uint64_t image;
};

Region* shared_region = nullptr;
Placement* placements = nullptr;  // By module.

std::uint64_t page_of(std::uint64_t address) { return address & -page_bytes; }

bool within_reach(std::uint64_t from, std::uint64_t to) {
  constexpr std::int64_t reach_bytes = (std::int64_t{1} << 31) - page_bytes;
  const auto distance = static_cast<std::int64_t>(to - from);
  return -reach_bytes < distance && distance < reach_bytes;
}

void add_to_word(std::uint64_t address, std::uint64_t addend) {
  using Word [[gnu::aligned(1), gnu::may_alias]] = std::uint32_t;
  *reinterpret_cast<Word*>(address) += addend;
}

void write_branch(std::uint64_t address, PatchKind kind, std::uint64_t target) {
  const int size = kind == PatchKind::short_jump ? short_jump_bytes : jump_bytes;
  const std::uint64_t code = (target - address - size) << 8 | static_cast<std::uint8_t>(kind);
  for (int i = 0; i < size; ++i) pointer_to<std::uint8_t>(address)[i] = code >> (8 * i);
}

/// Code stays executable throughout, so a refusal at either step leaves it running.
bool set_writable(std::uint64_t address, std::uint64_t bytes, bool writable) {
  return system_call(SYS_mprotect, page_of(address), address + bytes - page_of(address),
                     PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0)) == 0;
}

bool holds_excerpt(std::uint64_t bias, const Excerpt& excerpt) {
  return holds(pointer_to<std::uint8_t>(bias + excerpt.address), items_of(*shared_region, excerpt.bytes));
}

/// False as well once the module is patched. Each test makes the next one safe.
bool is_untouched_copy(const link_map& loaded, const ModulePlan& plan) {
  const std::uint64_t bias = loaded.l_addr;
  if (reinterpret_cast<std::uint64_t>(loaded.l_ld) != bias + plan.dynamic_address) return false;
  const bool head_is_mapped = system_call(SYS_msync, page_of(bias + plan.head.address), 1, MS_ASYNC) == 0;
  if (!head_is_mapped || !holds_excerpt(bias, plan.head)) return false;
  for (const Excerpt& excerpt : items_of(*shared_region, plan.code))
    if (!holds_excerpt(bias, excerpt)) return false;
  return true;
}

/// Tries below the module first, since the heap grows upwards from an executable.
std::uint64_t map_within_reach(std::uint64_t lowest, std::uint64_t highest, std::uint64_t bytes) {
  constexpr std::uint64_t step_bytes = 32 << 20;
  constexpr int steps = 64;
  for (int attempt = 0; attempt < 2 * steps; ++attempt) {
    const std::uint64_t hint =
        attempt < steps ? lowest - bytes - attempt * step_bytes : lowest + (2 * steps - attempt) * step_bytes;
    const std::uint64_t address = map_private(bytes, page_of(hint));
    if (!address) continue;
    if (within_reach(address, highest) && within_reach(address + bytes, lowest)) return address;
    system_call(SYS_munmap, address, bytes);
  }
  return 0;
}

Trouble place_image(std::uint64_t bias, const ModulePlan& plan, Placement& placement) {
  if (placement.image && placement.bias == bias) return Trouble::none;
  const std::uint64_t image =
      map_within_reach(bias + plan.lowest_address, bias + plan.highest_address, plan.image.count);
  if (!image) return Trouble::no_memory_nearby;
  auto* next = pointer_to<volatile std::uint8_t>(image);  // Keeps the loop from becoming a call to memcpy.
  for (const std::uint8_t byte : items_of(*shared_region, plan.image)) *next++ = byte;
  for (const std::uint32_t offset : items_of(*shared_region, plan.fixups))
    add_to_word(image + offset, bias - image);
  *pointer_to<void (*)()>(image + claim_routine_offset) = loopglass_claim_slab;
  if (system_call(SYS_mprotect, image, plan.image.count, PROT_READ | PROT_EXEC) < 0)
    return Trouble::code_not_writable;
  placement = {bias, image};
  return Trouble::none;
}

bool set_code_writable(std::uint64_t bias, const ModulePlan& plan, bool writable) {
  bool all_set = true;
  for (const Excerpt& excerpt : items_of(*shared_region, plan.code))
    all_set &= set_writable(bias + excerpt.address, excerpt.bytes.count, writable);
  return all_set;
}

/// Applies every patch, or none.
Trouble patch_module(std::uint64_t bias, const ModulePlan& plan, Placement& placement) {
  if (const Trouble trouble = place_image(bias, plan, placement); trouble != Trouble::none) return trouble;
  const bool writable = set_code_writable(bias, plan, true);
  if (writable) {
    for (const Patch& patch : items_of(*shared_region, plan.patches)) {
      const std::uint64_t base = patch.kind == PatchKind::short_jump ? bias : placement.image;
      write_branch(bias + patch.address, patch.kind, base + patch.target);
    }
  }
  set_code_writable(bias, plan, false);
  return writable ? Trouble::none : Trouble::code_not_writable;
}

void patch_if_planned(const link_map& loaded) {
  Placement* placement = placements;
  for (ModulePlan& plan : items_of(*shared_region, shared_region->modules)) {
    // There is no second try: by then the module's code may be running.
    if (plan.trouble == Trouble::none && is_untouched_copy(loaded, plan)) {
      const Trouble trouble = patch_module(loaded.l_addr, plan, *placement);
      if (trouble == Trouble::none)
        __atomic_add_fetch(&plan.times_patched, 1, __ATOMIC_RELAXED);
      else
        plan.trouble = trouble;
    }
    ++placement;
  }
}

/// The loader calls this with its lock held, after it has mapped a library and before the constructors run.
void patch_loaded_modules() {
  for (const link_map* loaded = _r_debug.r_map; loaded; loaded = loaded->l_next) patch_if_planned(*loaded);
}

/// The loader announces libraries by calling an empty function, on which debuggers set a breakpoint. Unlike a
/// wrapper of dlopen, a jump there keeps the caller's RUNPATH; unlike LD_AUDIT, it keeps the TLS layout.
void watch_loader() {
  static std::uint8_t endbr64[] = {0xF3, 0x0F, 0x1E, 0xFA};
  constexpr std::uint8_t ret = 0xC3;
  constexpr std::uint64_t function_alignment = 16;  // So padding follows the `ret`.
  std::uint64_t address = _r_debug.r_brk;
  if (!address || address % function_alignment != 0) return;
  if (holds<std::uint8_t>(pointer_to<std::uint8_t>(address), endbr64)) address += sizeof endbr64;
  const auto* code = pointer_to<std::uint8_t>(address);
  const bool is_padded = code[1] == 0x66 || code[1] == 0x0F || code[1] == 0x90 || code[1] == 0xCC;
  const auto hook = reinterpret_cast<std::uint64_t>(patch_loaded_modules);
  if (code[0] != ret || !is_padded || !within_reach(address, hook)) return;
  if (!set_writable(address, jump_bytes, true)) return;
  write_branch(address, PatchKind::jump, hook);
  set_writable(address, jump_bytes, false);
}

}  // namespace

void start_patching(Region& region) {
  shared_region = &region;
  placements = pointer_to<Placement>(map_private(region.modules.count * sizeof(Placement)));
  if (!placements) return;
  patch_loaded_modules();
  watch_loader();
}

}  // namespace loopglass::agent::counter
