#pragma once

#include <functional>
#include <optional>

#include "support/address.h"
#include "support/bytes.h"

// The entries of .eh_frame (Linux Standard Base, "Exception Frames"). They point into the bytes that they
// were read from. Damage throws Error.
namespace loopglass::eh_frame {

/// The encoding of a value that is not there.
inline constexpr std::uint8_t omitted = 0xff;

/// Reads values in the DW_EH_PE encodings.
class Reader : public ByteReader {
 public:
  /// `address` is that of the first byte.
  Reader(Bytes bytes, LinkAddress address) : ByteReader(bytes, "An unwind table"), address_(address) {}

  std::uint8_t byte() { return read<std::uint8_t>(); }
  std::uint64_t number(std::uint8_t encoding);
  /// Empty for a null pointer.
  std::optional<LinkAddress> address(std::uint8_t encoding);

 private:
  LinkAddress address_;
};

/// A CIE: what several functions' entries share.
struct CommonEntry {
  std::uint64_t code_alignment = 1;
  std::int64_t data_alignment = 1;
  std::uint64_t return_register = 0;
  std::uint8_t address_encoding = 0;
  std::uint8_t exception_table_encoding = omitted;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  Bytes instructions;
};

/// An FDE: one contiguous part of a function.
struct FunctionEntry {
  AddressRange range;
  std::optional<LinkAddress> exception_table;  // Its LSDA.
  Bytes instructions;
};

// Each `entry` is whole, with its length field, and lies at `address`.
CommonEntry parse_common_entry(Bytes entry);
FunctionEntry parse_function_entry(Bytes entry, LinkAddress address, const CommonEntry& common);
/// Where the common entry of a function's entry lies.
LinkAddress common_entry_address(Bytes entry, LinkAddress address);

/// Visits the functions' entries of the table at `address`, in their order, each with its own address.
void for_each_function(Bytes table, LinkAddress address,
                       const std::function<void(LinkAddress, const FunctionEntry&)>& visit);

/// The same for .debug_frame, where compilers put the entries that no exception needs.
void for_each_debug_function(Bytes table,
                             const std::function<void(const CommonEntry&, const FunctionEntry&)>& visit);

}  // namespace loopglass::eh_frame
