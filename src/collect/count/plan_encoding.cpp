#include "collect/count/plan.h"
#include "support/bytes.h"

namespace loopglass::count {
namespace {

struct Encoder {
  ByteWriter out;

  void text(const std::string& text) { out.text(text); }
  void value(const auto& value) { out.write(value); }
  void list(const auto& items, auto visit) {
    out.uleb128(items.size());
    for (const auto& item : items) visit(item);
  }
};

struct Decoder {
  ByteReader in;

  void text(std::string& text) { text = in.text(); }
  template <class T>
  void value(T& value) {
    value = in.read<T>();
  }
  void list(auto& items, auto visit) {
    items.resize(in.count());
    for (auto& item : items) visit(item);
  }
};

/// One description serves both directions.
void transfer(auto& coder, auto& plan) {
  const auto values = [&](auto& items) { coder.list(items, [&](auto& item) { coder.value(item); }); };
  coder.value(plan.counter_count);
  coder.text(plan.shared_memory);
  coder.list(plan.functions, [&](auto& function) {
    coder.text(function.module_key);
    coder.value(function.entry);
    coder.text(function.refusal);
    coder.value(function.module);
    coder.value(function.unplanned_entries);
    coder.value(function.calls);
    values(function.arcs);
    values(function.blocks);
    coder.list(function.edges, [&](auto& edge) {
      coder.value(edge.from);
      coder.value(edge.to);
      values(edge.arcs);
    });
  });
}

/// The plan becomes code in the user's program, so no damage may pass.
std::uint64_t checksum_of(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

}  // namespace

std::string encode_plan(const Plan& plan) {
  Encoder encoder;
  transfer(encoder, plan);
  encoder.out.write(checksum_of(text_of(encoder.out.bytes())));
  return std::string(text_of(encoder.out.bytes()));
}

Plan decode_plan(std::string_view bytes) {
  ByteReader whole(bytes_of(bytes), "the counting plan");
  const Bytes content = whole.take(bytes.size() - sizeof(std::uint64_t));
  if (whole.read<std::uint64_t>() != checksum_of(text_of(content))) whole.reject("its checksum is wrong");
  Decoder decoder{{content, "the counting plan"}};
  Plan plan;
  transfer(decoder, plan);
  return plan;
}

}  // namespace loopglass::count
