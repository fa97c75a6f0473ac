#include "machine/cpu.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <mutex>

#include "machine/cost_model.h"

namespace loopglass::machine {
namespace {

/// Costs by key. Finding one takes no lock, and none is ever removed.
class CostCache {
 public:
  struct Entry {
    std::uint64_t key = 0;
    Cost cost;
    bool depends_on_operands = false;
    const Entry* next = nullptr;
  };

  template <class Make>
  const Entry& find_or_add(std::uint64_t key, Make make) {
    auto& bucket = buckets_[(key * 0x9e3779b97f4a7c15) >> (64 - bucket_bits)];
    // Pairs with the store below, so that a reader sees a whole entry.
    for (const Entry* entry = bucket.load(std::memory_order_acquire); entry != nullptr; entry = entry->next)
      if (entry->key == key) return *entry;
    Entry made = make();  // Two threads may both make it, which is harmless.
    made.key = key;
    const std::lock_guard lock(adding_);
    made.next = bucket.load(std::memory_order_relaxed);
    const Entry& entry = entries_.emplace_back(std::move(made));
    bucket.store(&entry, std::memory_order_release);
    return entry;
  }

 private:
  static constexpr unsigned bucket_bits = 12;
  std::array<std::atomic<const Entry*>, 1U << bucket_bits> buckets_{};
  std::mutex adding_;
  std::deque<Entry> entries_;
};

struct ExtensionFeature {
  isa::Extension extension;
  std::string_view feature;
};

constexpr auto extension_features = std::to_array<ExtensionFeature>({{isa::Extension::x87, "x87"},
                                                                     {isa::Extension::sse4, "sse4.1"},
                                                                     {isa::Extension::avx, "avx"},
                                                                     {isa::Extension::fma, "fma"},
                                                                     {isa::Extension::avx2, "avx2"},
                                                                     {isa::Extension::avx512, "avx512f"},
                                                                     {isa::Extension::amx, "amx-tile"},
                                                                     {isa::Extension::apx, "egpr"},
                                                                     {isa::Extension::sve, "sve"},
                                                                     {isa::Extension::sve2, "sve2"}});

/// These have the very core of the model that LLVM gives them.
constexpr auto names_of_modelled_cores =
    std::to_array<std::string_view>({"corei7-avx", "core-avx2", "skx", "cascadelake", "cooperlake",
                                     "emeraldrapids", "raptorlake", "cobalt-100", "grace"});

unsigned widest_vector_bits(const LlvmTables& tables, std::string_view name) {
  if (tables.has_feature("avx512f") || name == "a64fx") return 512;
  if (tables.has_feature("avx") || name == "neoverse-v1" || name == "neoverse-512tvb" ||
      name == "fujitsu-monaka")
    return 256;
  return 128;
}

}  // namespace

struct Cpu::State {
  State(Architecture architecture, std::string_view name, const Calibration* calibration)
      : architecture(architecture), name(name), model(architecture, name, calibration) {}

  Architecture architecture;
  std::string name;
  CostModel model;
  unsigned vector_bits = 0;
  unsigned extensions = 1U << static_cast<unsigned>(isa::Extension::base);
  std::array<std::array<std::optional<Cost>, class_widths.size()>, kind_count> class_costs;
  CostCache cache;
};

Cpu::Cpu(Architecture architecture, std::string_view name, const CpuOptions& options)
    : state_(std::make_unique<State>(architecture, name, options.calibration)) {
  const LlvmTables& tables = state_->model.tables();
  for (const auto& [extension, feature] : extension_features)
    if (tables.has_feature(feature)) state_->extensions |= 1U << static_cast<unsigned>(extension);
  const bool is_recorded = options.vector_bits != 0 && has(isa::Extension::sve);
  state_->vector_bits = is_recorded ? options.vector_bits : widest_vector_bits(tables, name);
  for (std::size_t kind = 0; kind < kind_count; ++kind)
    for (const unsigned bits : class_widths)
      state_->class_costs[kind][width_index(bits)] = state_->model.cost({static_cast<Kind>(kind), bits});
}

Cpu::~Cpu() = default;

Architecture Cpu::architecture() const { return state_->architecture; }
const std::string& Cpu::name() const { return state_->name; }
const std::string& Cpu::model_name() const { return state_->model.tables().model_name(); }
unsigned Cpu::vector_bits() const { return state_->vector_bits; }
const FrontEnd& Cpu::front_end() const { return state_->model.corrections().front_end(); }
const std::vector<std::string>& Cpu::port_names() const { return state_->model.port_names(); }
PortSet Cpu::dividers() const { return state_->model.dividers(); }

bool Cpu::model_is_approximate() const {
  return name() != model_name() && std::ranges::count(names_of_modelled_cores, name()) == 0;
}

unsigned Cpu::cache_line_bytes() const {
  if (name() == "a64fx") return 256;
  return name().starts_with("apple-") ? 128 : 64;
}

bool Cpu::has(isa::Extension extension) const {
  return (state_->extensions >> static_cast<unsigned>(extension) & 1) != 0;
}

const Cost& Cpu::cost(const isa::Instruction& instruction) const {
  const CostModel& model = state_->model;
  const auto row_of_instruction = [&] { return model.tables().row_of_bytes(instruction.bytes); };
  const auto entry_for = [&](const std::optional<TableRow>& row) {
    return CostCache::Entry{.cost = model.cost(row, shape_of(instruction)),
                            .depends_on_operands = row && row->depends_on_operands};
  };
  const bool indexed = instruction.access && instruction.access->index != isa::no_register;
  const std::uint64_t key = std::uint64_t{instruction.form} << 32 |
                            static_cast<unsigned>(instruction.operation) << 1 | (indexed ? 1 : 0);
  const auto& entry = state_->cache.find_or_add(key, [&] { return entry_for(row_of_instruction()); });
  if (!entry.depends_on_operands) return entry.cost;
  const auto row = row_of_instruction();
  if (!row) return entry.cost;
  return state_->cache.find_or_add(key | (row->scheduling_class + 1) << 8, [&] { return entry_for(row); })
      .cost;
}

const Cost* Cpu::cost(CostClass of) const {
  const auto& cost = state_->class_costs[static_cast<std::size_t>(of.kind)][width_index(of.bits)];
  return cost ? &*cost : nullptr;
}

double Cpu::latency_of(CostClass of) const { return state_->model.corrections()[of].latency.value_or(0); }
double Cpu::cycles_of(CostClass of) const { return state_->model.corrections()[of].cycles.value_or(0); }

}  // namespace loopglass::machine
