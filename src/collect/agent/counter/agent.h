#pragma once

#include <span>

#include "collect/agent/counter/region.h"

// What the files of the counting agent share.
namespace loopglass::agent::counter {

template <class T>
std::span<T> items_of(Region& region, Table<T> table) {
  return {reinterpret_cast<T*>(reinterpret_cast<char*>(&region) + table.offset), table.count};
}

template <class T>
bool holds(const T* memory, std::span<T> expected) {
  for (const T item : expected)
    if (*memory++ != item) return false;
  return true;
}

/// Gives the process's only thread a %gs that counted code may use. Every later thread inherits one.
Trouble start_slabs(Region& region);

/// Patches the planned modules that are loaded, and each one that is loaded later, before any of it runs.
void start_patching(Region& region);

/// The routine of `claim_routine_offset`.
extern "C" void loopglass_claim_slab();

}  // namespace loopglass::agent::counter
