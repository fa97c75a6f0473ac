#pragma once

#include <vector>

#include "code/binary/image.h"

// The few instruction encodings that bound and name functions. They are matched as bytes, with no decoder, so
// on x86-64 a match may be an accident: callers keep only those that hit an address known to be special.
namespace loopglass::binary {

struct SlotJump {
  LinkAddress stub;  // Where the PLT entry starts.
  LinkAddress slot;
};

/// The jumps through GOT slots, in order.
std::vector<SlotJump> find_slot_jumps(Architecture architecture, PlacedBytes code);

/// The addresses that the code puts in registers.
std::vector<LinkAddress> find_taken_addresses(Architecture architecture, PlacedBytes code);

/// The constants that it puts in registers, which are addresses in code that is not position-independent.
std::vector<LinkAddress> find_immediate_addresses(Architecture architecture, PlacedBytes code);

std::vector<LinkAddress> find_call_targets(Architecture architecture, PlacedBytes code);

/// Whether `code` jumps to `part` in a way that no tail call does: conditionally, or past its start.
bool branches_into(Architecture architecture, PlacedBytes code, AddressRange part);

/// The bytes of no-ops, traps and zeros at the start.
std::size_t leading_padding(Architecture architecture, Bytes code);

/// Whether the code ends, but for padding, with an instruction that the next function could follow.
bool ends_like_a_function(Architecture architecture, Bytes code);

}  // namespace loopglass::binary
