#pragma once

#include <span>

#include "collect/agent/counter/shared_memory.h"

// What the files of the counting agent share.
namespace loopglass::agent::counter {

template <class T>
std::span<T> items_of(SharedHeader& shared, Table<T> table) {
  return {reinterpret_cast<T*>(reinterpret_cast<char*>(&shared) + table.offset), table.count};
}

template <class T>
bool holds(const T* memory, std::span<T> expected) {
  for (const T item : expected)
    if (*memory++ != item) return false;
  return true;
}

inline bool is_same_text(const char* text, std::span<char> expected) {
  return holds(text, expected) && text[expected.size()] == '\0';
}

/// Gives the process's only thread a slab that counted code may use. Every later thread inherits one.
Failure start_slabs(SharedHeader& shared);

/// Patches the planned modules that are loaded, and each one that is loaded later, before any of it runs.
Failure start_patching(SharedHeader& shared, const char* executable_path);
/// Whether the executable is patched, and the hottest module too. A wrapper with a chance sample is not.
bool is_users_program();

}  // namespace loopglass::agent::counter
