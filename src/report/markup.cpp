#include "report/markup.h"

#include <llvm/Support/ConvertUTF.h>

#include <algorithm>

#include "support/bytes.h"

namespace loopglass::report {
namespace {

constexpr std::string_view replacement = "\xef\xbf\xbd";

/// XML forbids U+FFFE and U+FFFF.
bool is_noncharacter(std::string_view character) {
  return character == "\xef\xbf\xbe" || character == "\xef\xbf\xbf";
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    const Bytes bytes = bytes_of(text);
    const unsigned size = llvm::getUTF8SequenceSize(bytes.data(), bytes.data() + bytes.size());
    const std::string_view character = text.substr(0, size);
    valid += size == 0 || is_noncharacter(character) ? replacement : character;
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return valid;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char byte : valid_utf8(text)) {
    switch (byte) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\t':
      case '\n': escaped += byte; break;
      default: escaped += static_cast<unsigned char>(byte) < ' ' ? replacement : std::string_view(&byte, 1);
    }
  }
  return escaped;
}

}  // namespace loopglass::report
