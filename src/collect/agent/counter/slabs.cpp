// Counted code compares the thread pointer with the owner of its slab wherever it is entered. A new thread
// inherits its creator's slab, and a fork wipes every owner, so both fail that test and come here. Nothing
// has to wrap pthread_create or fork.
#include <asm/prctl.h>

#include <csignal>
#include <cstddef>

#include "collect/agent/counter/agent.h"
#include "collect/agent/counter/kernel.h"

namespace loopglass::agent::counter {
namespace {

/// The private page in front of a slab. It reads as zeros in a forked child.
struct Label {
  std::uint64_t owner;
  Label* next;
};
static_assert(offsetof(Label, owner) == owner_offset);

Region* shared_region = nullptr;
Label* unowned = nullptr;  // The slab that the first thread starts with. It heads the list of the others.

Label* map_labelled_slab() {
  const std::uint64_t address = map_private(slab_offset + shared_region->slab_bytes);
  if (!address || system_call(SYS_madvise, address, slab_offset, MADV_WIPEONFORK) < 0) return nullptr;
  return pointer_to<Label>(address);
}

/// Maps one of the region's slabs a second time, behind the label. That takes no file descriptor.
bool share_slab(Label* label) {
  Region& region = *shared_region;
  const std::uint64_t index = __atomic_fetch_add(&region.slabs_claimed, 1, __ATOMIC_RELAXED);
  if (index >= region.slab_capacity) return false;
  const char* slab = reinterpret_cast<char*>(&region) + region.slabs_offset + index * region.slab_bytes;
  return system_call(SYS_mremap, slab, 0, region.slab_bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                     reinterpret_cast<char*>(label) + slab_offset) > 0;
}

/// A thread pointer that is known already was that of a thread which has ended, so its slab is free.
Label* slab_of(std::uint64_t thread) {
  // Acquires what the exchange below releases.
  for (Label* label = __atomic_load_n(&unowned->next, __ATOMIC_ACQUIRE); label; label = label->next)
    if (label->owner == thread) return label;

  Label* label = map_labelled_slab();
  if (!label || !share_slab(label)) shared_region->trouble = Trouble::out_of_slabs;
  if (!label) return unowned;
  label->owner = thread;
  while (!__atomic_compare_exchange_n(&unowned->next, &label->next, label, false, __ATOMIC_ACQ_REL,
                                      __ATOMIC_RELAXED)) {
  }
  if (!label->next) __atomic_add_fetch(&shared_region->processes_counting, 1, __ATOMIC_RELAXED);
  return label;
}

}  // namespace

Trouble start_slabs(Region& region) {
  shared_region = &region;
  std::uint64_t base = 0;
  if (system_call(SYS_arch_prctl, ARCH_GET_GS, &base) < 0 || base != 0) return Trouble::segment_in_use;
  unowned = map_labelled_slab();
  if (!unowned) return Trouble::old_kernel;
  return system_call(SYS_arch_prctl, ARCH_SET_GS, unowned) < 0 ? Trouble::segment_in_use : Trouble::none;
}

/// Called by loopglass_claim_slab, with the registers saved.
extern "C" void loopglass_claim_slab_unguarded() {
  std::uint64_t thread = 0;
  std::uint64_t owner = 0;
  asm volatile("mov %%fs:0, %0\n mov %%gs:%c2, %1" : "=r"(thread), "=r"(owner) : "i"(owner_offset));
  if (thread == owner) return;

  // A handler that ran counted code now would claim a second slab for this thread.
  const std::uint64_t all_signals = ~std::uint64_t{0};
  std::uint64_t old_signals = 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all_signals, &old_signals, sizeof all_signals);
  if (system_call(SYS_arch_prctl, ARCH_SET_GS, slab_of(thread)) < 0)
    shared_region->trouble = Trouble::segment_in_use;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &old_signals, 0, sizeof old_signals);
}

}  // namespace loopglass::agent::counter
