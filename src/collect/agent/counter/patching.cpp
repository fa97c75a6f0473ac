#include <link.h>

#include "collect/agent/counter/agent.h"
#include "collect/agent/counter/architecture.h"
#include "collect/agent/counter/system_calls.h"

namespace loopglass::agent::counter {
namespace {

/// Where a module's image was last put. It serves again if the module is reloaded at the same place.
struct MappedImage {
  std::uint64_t bias;
  std::uint64_t image;
};

SharedHeader* shared_header = nullptr;
MappedImage* mapped_images = nullptr;  // By module.

std::uint64_t page_of(std::uint64_t address) { return address & -page_bytes; }

/// Code stays executable throughout, so a refusal at either step leaves it running.
bool set_writable(std::uint64_t address, std::uint64_t bytes, bool writable) {
  return system_call(SYS_mprotect, page_of(address), address + bytes - page_of(address),
                     PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0)) == 0;
}

bool holds_excerpt(std::uint64_t bias, const Excerpt& excerpt) {
  return holds(pointer_to<std::uint8_t>(bias + excerpt.address), items_of(*shared_header, excerpt.bytes));
}

/// False as well once the module is patched. Each test makes the next one safe.
bool is_untouched_copy(const link_map& loaded, const ModulePlan& plan) {
  const std::uint64_t bias = loaded.l_addr;
  if (reinterpret_cast<std::uint64_t>(loaded.l_ld) != bias + plan.dynamic_address) return false;
  const bool head_is_mapped = system_call(SYS_msync, page_of(bias + plan.head.address), 1, MS_ASYNC) == 0;
  if (!head_is_mapped || !holds_excerpt(bias, plan.head)) return false;
  for (const Excerpt& excerpt : items_of(*shared_header, plan.code))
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

Failure map_image(std::uint64_t bias, const ModulePlan& plan, MappedImage& mapped) {
  if (mapped.image && mapped.bias == bias) return Failure::none;
  const std::uint64_t image =
      map_within_reach(bias + plan.lowest_address, bias + plan.highest_address, plan.image.count);
  if (!image) return Failure::no_memory_nearby;
  auto* next = pointer_to<volatile std::uint8_t>(image);  // Keeps the loop from becoming a call to memcpy.
  for (const std::uint8_t byte : items_of(*shared_header, plan.image)) *next++ = byte;
  for (const std::uint32_t offset : items_of(*shared_header, plan.fixups))
    apply_fixup(image + offset, bias - image);
  *pointer_to<void (*)()>(image + claim_routine_offset) = loopglass_claim_slab;
  if (system_call(SYS_mprotect, image, plan.image.count, PROT_READ | PROT_EXEC) < 0)
    return Failure::code_not_writable;
  mapped = {bias, image};
  return Failure::none;
}

bool set_code_writable(std::uint64_t bias, const ModulePlan& plan, bool writable) {
  bool all_set = true;
  for (const Excerpt& excerpt : items_of(*shared_header, plan.code))
    all_set &= set_writable(bias + excerpt.address, excerpt.bytes.count, writable);
  return all_set;
}

/// Applies every patch, or none.
Failure patch_module(std::uint64_t bias, const ModulePlan& plan, MappedImage& mapped) {
  if (const Failure failure = map_image(bias, plan, mapped); failure != Failure::none) return failure;
  const bool writable = set_code_writable(bias, plan, true);
  if (writable) {
    for (const Patch& patch : items_of(*shared_header, plan.patches)) {
      const std::uint64_t base = patch.kind == PatchKind::short_jump ? bias : mapped.image;
      write_branch(bias + patch.address, patch.kind, base + patch.target);
    }
  }
  set_code_writable(bias, plan, false);
  return writable ? Failure::none : Failure::code_not_writable;
}

void patch_if_planned(const link_map& loaded) {
  MappedImage* mapped = mapped_images;
  for (ModulePlan& plan : items_of(*shared_header, shared_header->modules)) {
    // There is no second try: by then the module's code may be running.
    if (plan.failure == Failure::none && is_untouched_copy(loaded, plan)) {
      const Failure failure = patch_module(loaded.l_addr, plan, *mapped);
      if (failure == Failure::none)
        __atomic_add_fetch(&plan.times_patched, 1, __ATOMIC_RELAXED);
      else
        plan.failure = failure;
    }
    ++mapped;
  }
}

/// The loader calls this with its lock held, after it has mapped a library and before the constructors run.
void patch_loaded_modules() {
  for (const link_map* loaded = _r_debug.r_map; loaded; loaded = loaded->l_next) patch_if_planned(*loaded);
}

/// The loader announces libraries by calling an empty function, on which debuggers set a breakpoint. Unlike a
/// wrapper of dlopen, a jump there keeps the caller's RUNPATH; unlike LD_AUDIT, it keeps the TLS layout.
void watch_loader() {
  const std::uint64_t address = room_in_empty_function(_r_debug.r_brk);
  const std::uint64_t jump_bytes = size_of_branch(PatchKind::jump);
  const auto hook = reinterpret_cast<std::uint64_t>(patch_loaded_modules);
  if (!address || !within_reach(address, hook)) return;
  if (!set_writable(address, jump_bytes, true)) return;
  write_branch(address, PatchKind::jump, hook);
  set_writable(address, jump_bytes, false);
}

}  // namespace

void start_patching(SharedHeader& shared) {
  shared_header = &shared;
  mapped_images = pointer_to<MappedImage>(map_private(shared.modules.count * sizeof(MappedImage)));
  if (!mapped_images) return;
  patch_loaded_modules();
  watch_loader();
}

}  // namespace loopglass::agent::counter
