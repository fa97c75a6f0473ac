#include "code/isa/listing.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "harness/scratch.h"
#include "support/files.h"

namespace loopglass::isa {
namespace {

std::string assemble(Architecture architecture, const std::string& assembly) {
  const testing::Scratch scratch;
  scratch.write("code.s", assembly + "\n");
  const char* target =
      architecture == Architecture::x86_64 ? "x86_64" : "aarch64 -mattr=+sve2,+sme,+lse,+pauth,+bti";
  scratch.shell(
      fmt::format("llvm-mc-22 -filetype=obj -triple={} code.s -o code.o && "
                  "llvm-objcopy-22 -O binary -j .text code.o code.bin",
                  target));
  return read_file(scratch / "code.bin");
}

std::string extended(const std::string& value, unsigned bits, bool sign_extends) {
  return bits == 64 ? value : fmt::format("{}{}({})", sign_extends ? 's' : 'u', bits, value);
}

void append(std::string& text, const char* joint, const std::string& part) {
  text += (text.empty() ? "" : joint) + part;
}

}  // namespace

Listing::Listing(Architecture architecture, const std::string& assembly, unsigned vector_bits)
    : decoder_(make_decoder(architecture, vector_bits)), bytes_(assemble(architecture, assembly)) {
  for (std::size_t offset = 0; offset < bytes_.size(); offset += instructions_.back().bytes.size())
    instructions_.push_back(decoder_->decode(bytes_of(bytes_).subspan(offset), origin + offset).value());
}

std::string Listing::registers(std::size_t index) const {
  std::string text;
  const auto add = [&](Register reg) {
    append(text, " ",
           reg == flags_register   ? "flags"
           : reg == carry_register ? "carry"
                                   : decoder_->register_name(reg));
  };
  (*this)[index].writes.for_each(add);
  append(text, " ", "<-");
  (*this)[index].reads.for_each(add);
  return text;
}

std::string Listing::sum(std::initializer_list<Term> terms, std::int64_t constant, const char* joint) const {
  std::string text;
  for (const Term& term : terms) {
    if (term.factor == 0 || (term.reg == no_register && !term.from_memory)) continue;
    const std::string name = extended(term.from_memory ? "memory" : decoder_->register_name(term.reg),
                                      term.bits, term.sign_extends);
    append(text, joint, term.factor == 1 ? name : fmt::format("{}*{}", term.factor, name));
  }
  if (constant != 0 || text.empty()) append(text, joint, std::to_string(constant));
  return text;
}

std::string Listing::access(std::size_t index) const {
  const std::optional<Access>& access = (*this)[index].access;
  if (!access) return "";
  const Term scaled{access->scale, access->index, false, access->index_bits, access->index_sign_extends};
  return fmt::format("{} {} at {}",
                     !access->stores ? "load"
                     : access->loads ? "update"
                                     : "store",
                     access->size_bytes, sum({{1, access->base}, scaled}, access->displacement));
}

std::string Listing::assignments(std::size_t index) const {
  std::string text;
  for (const Assignment& one : (*this)[index].assignments()) {
    constexpr const char* joints[] = {" + ", " * ", " & "};
    const std::string value = sum({one.left, one.right}, one.constant, joints[static_cast<int>(one.form)]);
    append(text, "; ",
           fmt::format("{} = {}",
                       one.destination == no_register ? "memory" : decoder_->register_name(one.destination),
                       extended(value, one.bits, one.sign_extends)));
  }
  return text;
}

std::string Listing::comparison(std::size_t index) const {
  const std::optional<Comparison>& compared = (*this)[index].comparison;
  return compared
             ? fmt::format("{} vs {}", sum({compared->left}, 0), sum({compared->right}, compared->constant))
             : "";
}

std::string Listing::vectorization(std::size_t index) const {
  const Instruction& instruction = (*this)[index];
  if (instruction.candidacy == Candidacy::never) return "no";
  return fmt::format("{} {}, {} flop", instruction.packed ? "packed" : "scalar", instruction.width_bits,
                     instruction.flops);
}

void expect_each(Architecture architecture, std::string (Listing::*view)(std::size_t) const,
                 std::initializer_list<Case> cases, unsigned vector_bits) {
  std::string assembly;
  for (const Case& one : cases) assembly += one.assembly + "\n";
  const Listing listing(architecture, assembly, vector_bits);
  ASSERT_EQ(listing.all().size(), cases.size());
  std::size_t index = 0;
  for (const Case& one : cases) EXPECT_EQ((listing.*view)(index++), one.expected) << one.assembly;
}

}  // namespace loopglass::isa
