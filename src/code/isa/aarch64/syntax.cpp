#include "code/isa/aarch64/syntax.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "code/isa/patterns.h"

namespace loopglass::isa::aarch64 {
namespace {

std::optional<Shape> shape_of(std::string_view word, bool is_indexed, unsigned vector_bits) {
  if (fits(word, "za za.* za?.* za??.* za???.* zt0")) return Shape{Bank::matrix};
  if (fits(word, "sp xzr")) return Shape{Bank::general, 64, 64};
  if (fits(word, "wsp wzr")) return Shape{Bank::general, 32, 32};
  const std::size_t number = word.starts_with("pn") ? 2 : 1;
  if (word.size() <= number || word[number] < '0' || word[number] > '9') return std::nullopt;

  const std::size_t dot = word.find('.');
  const unsigned element_bits = dot == std::string_view::npos ? 0 : bits_of_size_letter(word.back());
  if (is_indexed) return Shape{Bank::lane, element_bits, element_bits};
  switch (word.front()) {
    case 'x': return Shape{Bank::general, 64, 64};
    case 'w': return Shape{Bank::general, 32, 32};
    case 'z': return Shape{Bank::sve, element_bits, vector_bits};
    case 'p': return Shape{Bank::predicate, element_bits, vector_bits / 8};
    case 'q': return Shape{Bank::neon, 0, 128};
    case 'v': {
      unsigned lanes = 1;
      std::from_chars(word.data() + std::min(dot, word.size() - 1) + 1, word.data() + word.size(), lanes);
      return Shape{Bank::neon, element_bits, lanes * element_bits};
    }
    default: break;
  }
  const unsigned bits = bits_of_size_letter(word.front());
  if (bits == 0 || word.size() > 3) return std::nullopt;
  return Shape{Bank::scalar, bits, bits};
}

/// Takes the next operand off `text`. Commas inside braces and brackets do not end it.
std::string_view take_operand(std::string_view& text) {
  std::size_t end = 0;
  for (int depth = 0; end < text.size() && (depth > 0 || text[end] != ','); ++end) {
    if (text[end] == '{' || text[end] == '[') ++depth;
    if (text[end] == '}' || text[end] == ']') --depth;
  }
  const std::string_view operand = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), end + 2));
  return operand;
}

}  // namespace

unsigned bits_of_size_letter(char letter) {
  switch (letter) {
    case 'b': return 8;
    case 'h': return 16;
    case 's':
    case 'w': return 32;
    case 'd': return 64;
    case 'q': return 128;
    default: return 0;
  }
}

Syntax parse_assembly(std::string_view text, unsigned vector_bits) {
  Syntax syntax{.mnemonic = std::string(text.substr(0, text.find(' ')))};
  text.remove_prefix(std::min(text.size(), syntax.mnemonic.size() + 1));
  while (!text.empty() && text.front() != '[') {
    std::string_view operand = take_operand(text);
    const bool is_indexed = operand.ends_with(']');
    if (operand.starts_with("{ ")) operand.remove_prefix(2);
    if (const auto shape =
            shape_of(operand.substr(0, operand.find_first_of(" ,[/")), is_indexed, vector_bits))
      syntax.registers.push_back(*shape);
  }
  syntax.address = text;
  return syntax;
}

}  // namespace loopglass::isa::aarch64
