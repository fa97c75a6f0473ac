#include "machine/corrections.h"

#include <algorithm>

// Each group of rows names its source:
//   [InstLat]   The measurements in github.com/InstLatx64/InstLatx64. docs/cycle-model.md lists the file of
//   each core. [OSACA]     The tables in osaca/data of github.com/RRZE-HPC/OSACA. [Arm]       "Dispatch
//   constraints" in Arm's optimization guides, as quoted in issue 136374 of llvm/llvm-project. [measured]
//   bench/cycles.py and `loopglass calibrate --costs`, on Zen 3 and Zen 5. [untraced]  Commonly quoted, but
//   held against none of these. So are all slots, and the sizes of the front ends.
namespace loopglass::machine {
namespace {

using enum Kind;
using enum VectorUnits;

// Each core is a bit, so that a row can hold for several.
constexpr unsigned sandy_bridge = 1U << 0;
constexpr unsigned haswell = 1U << 1;
constexpr unsigned skylake = 1U << 2;
constexpr unsigned ice_lake = 1U << 3;
constexpr unsigned golden_cove = 1U << 4;
constexpr unsigned zen1 = 1U << 5;
constexpr unsigned zen2 = 1U << 6;
constexpr unsigned zen3 = 1U << 7;
constexpr unsigned zen4 = 1U << 8;
constexpr unsigned zen5 = 1U << 9;
constexpr unsigned a64fx = 1U << 10;
constexpr unsigned unlisted = 1U << 11;
constexpr unsigned gracemont = 1U << 12;
constexpr unsigned neoverse_n1 = 1U << 13;
constexpr unsigned neoverse_v2 = 1U << 14;
constexpr unsigned neoverse_v3 = 1U << 15;
// These have the bit of an earlier core too, and rows only where they differ from it.
constexpr unsigned lion_cove = 1U << 16;
constexpr unsigned crestmont = 1U << 17;
constexpr unsigned skymont = 1U << 18;

constexpr unsigned since_skylake = skylake | ice_lake | golden_cove;
constexpr unsigned intel = sandy_bridge | haswell | since_skylake;  // Its large cores.
constexpr unsigned since_zen3 = zen3 | zen4 | zen5;
constexpr unsigned zen = zen1 | zen2 | since_zen3;
constexpr unsigned every_core = ~0U;

struct Core {
  std::string_view name;  // Of a CPU, or of the model that it shares with others.
  unsigned bits;
  FrontEnd front_end;
  VectorUnits vector_units = VectorUnits::as_modelled;
  const char* lane_crossing_opcodes = "";
  const char* widening_load_opcodes = "";
};

// None fuses with both a constant and a memory operand, or when it writes to memory.
constexpr const char* compares = "@(CMP|TEST)+([0-9])@(r*|mr|i*)";
constexpr const char* intel_fusing = "@(@(CMP|TEST)+([0-9])mr|@(CMP|TEST|ADD|SUB|AND|INC|DEC)+([0-9])[ri]*)";
constexpr const char* zen3_fusing =
    "@(@(CMP|TEST)+([0-9])mr|@(CMP|TEST|ADD|SUB|AND|OR|XOR|INC|DEC)+([0-9])[ri]*)";
// Measured. A load or a store reaches the upper half by itself.
constexpr const char* zen3_lane_crossing = "V@(CVTPS2PDYrr|CVTPD2PSYr?|@(EXTRACT|INSERT)[FI]128rr*)";

constexpr FrontEnd e_core{compares, true};
constexpr FrontEnd neoverse{.micro_ops_per_slot = 2};

constexpr auto cores = std::to_array<Core>({
    {"sandybridge", sandy_bridge, {intel_fusing, true, 1536, 16, 4}},
    {"haswell", haswell, {intel_fusing, true, 1536, 16, 4}},
    {"broadwell", haswell, {intel_fusing, true, 1536, 16, 4}},
    {"skylake", skylake, {intel_fusing, true, 1536, 16, 4, 64}},
    {"skylake-avx512", skylake, {intel_fusing, true, 1536, 16, 4, 64}},
    {"icelake-server", ice_lake, {intel_fusing, true, 2304, 16, 4}},
    {"sapphirerapids", golden_cove, {intel_fusing, true, 4096, 32, 6}},
    {"alderlake", golden_cove, {intel_fusing, true, 4096, 32, 6}},
    {"lunarlake", golden_cove | lion_cove, {intel_fusing, true, 5250, 32, 8}},
    {"arrowlake", golden_cove | lion_cove, {intel_fusing, true, 5250, 32, 8}},
    {"arrowlake-s", golden_cove | lion_cove, {intel_fusing, true, 5250, 32, 8}},
    {"pantherlake", golden_cove | lion_cove, {intel_fusing, true, 5250, 32, 8}},
    {"gracemont", gracemont, e_core, of_128_bits},
    {"sierraforest", gracemont | crestmont, e_core, of_128_bits},
    {"grandridge", gracemont | crestmont, e_core, of_128_bits},
    {"clearwaterforest", gracemont | skymont, e_core, of_128_bits},
    {"znver1", zen1, {compares, false, 2048, 16, 4, 64}},
    {"znver2", zen2, {compares, false, 4096, 16, 4, 64}},
    {"znver3",
     zen3,
     {zen3_fusing, false, 4096, 16, 4, 64},
     as_modelled,
     zen3_lane_crossing,
     "VCVT@(PS|DQ)2PDYrm"},
    {"znver4", zen4, {zen3_fusing, false, 6750, 16, 4, 64}},
    {"znver5", zen5, {zen3_fusing, false, 6144, 32, 4}, of_512_bits},
    {"a64fx", a64fx, {}},
    {"neoverse-n1", neoverse_n1, neoverse},
    {"neoverse-n2", unlisted, neoverse},
    {"neoverse-n3", unlisted, neoverse},
    {"neoverse-v1", unlisted, neoverse},
    {"neoverse-v2", neoverse_v2, neoverse},
    {"neoverse-v3", neoverse_v3, neoverse},
});

struct Row {
  unsigned cores;
  Kind kind;
  unsigned from_bits;  // It holds for wider vectors too, unless a later row says otherwise.
  Correction correction;
};

constexpr std::nullopt_t keep = std::nullopt;
constexpr const char* ports_0_and_5 = "Port?(0)[05]";
constexpr const char* ports_0_and_1 = "Port?(0)[01]";

// clang-format off
constexpr auto rows = std::to_array<Row>({
    // Cores, kind, bits, {latency, cycles, slots, ports}.
    // LLVM gives Intel's width after fusion is undone, and has no cost for a taken branch. [InstLat], from
    // NOP, but [untraced] for Ice Lake, Zen 1 and the branch.
    {sandy_bridge | haswell | skylake, issue, 64, {keep, 1 / 4.0}},
    {ice_lake | zen1 | zen2, issue, 64, {keep, 1 / 5.0}},
    {golden_cove | zen3 | zen4, issue, 64, {keep, 1 / 6.0}},
    {zen5, issue, 64, {keep, 1 / 8.0}},
    {every_core, taken_branch, 64, {keep, 1}},
    // LLVM chose these widths for the speed of the code that it schedules. [Arm]
    {neoverse_n1, issue, 64, {keep, 1 / 4.0}},
    {neoverse_v2, issue, 64, {keep, 1 / 8.0}},
    {neoverse_v3, issue, 64, {keep, 1 / 10.0}},

    // Moves that are done by renaming. [InstLat]
    {haswell | skylake | golden_cove | zen, integer_move, 64, {0, 0, 1}},
    {haswell | since_skylake | zen, vector_move, 64, {0, 0, 1}},
    {intel | zen, x87_exchange, 64, {0, 0, 1}},

    // Loads and stores. The cycles of plain and atomic ones are [InstLat]; what they share, and latencies, are
    // [measured] for Zen 3 and otherwise [untraced].
    {sandy_bridge | haswell | skylake | zen1 | zen2 | zen3 | zen4, access, 64, {keep, 1 / 3.0}},
    {ice_lake | zen5, access, 64, {keep, 1 / 4.0}},
    {golden_cove, access, 64, {keep, 1 / 5.0}},
    {zen3 | zen4, store_access, 64, {keep, 2 / 3.0}},
    {zen3 | zen4, store_beside_fused, 64, {keep, 0.65}},
    {zen4, store_beside_fused, 512, {keep, 1.3}},
    {zen, indexed_load, 64, {1}},
    {intel, integer_load, 64, {5, 1 / 2.0}},
    {golden_cove, integer_load, 64, {5, 1 / 3.0}},
    {zen1 | zen2, integer_load, 64, {4, 1 / 2.0}},
    {zen3 | zen4, integer_load, 64, {4, 1 / 3.0}},
    {zen5, integer_load, 64, {4, 1 / 4.0}},
    {intel, vector_load, 64, {6, 1 / 2.0}},
    {golden_cove, vector_load, 64, {6, 1 / 3.0}},
    {intel, vector_load, 256, {7}},
    {golden_cove, vector_load, 512, {8, 1 / 2.0}},
    {zen, vector_load, 64, {8, 1 / 2.0}},
    {sandy_bridge | zen1, vector_load, 256, {keep, 1}},
    {zen4, vector_load, 512, {keep, 1}},
    {sandy_bridge | haswell | skylake | zen1 | zen2, integer_store, 64, {keep, 1}},
    {ice_lake | golden_cove | since_zen3, integer_store, 64, {keep, 1 / 2.0}},
    {intel | zen, vector_store, 64, {keep, 1}},
    {ice_lake | golden_cove | zen5, vector_store, 64, {keep, 1 / 2.0}},
    {sandy_bridge | zen1, vector_store, 256, {keep, 2}},
    {ice_lake | golden_cove | zen5, vector_store, 512, {keep, 1}},
    {zen4, vector_store, 512, {keep, 2}},
    {intel, atomic, 64, {14, 19}},
    {zen1 | zen2, atomic, 64, {17, 17}},
    {zen3 | zen4, atomic, 64, {6, 6}},
    {zen5, atomic, 64, {16, 20}},

    // From a store to a load, which LLVM does not model. [measured] for Zen 3 and Zen 5, and otherwise [untraced].
    {every_core, integer_forwarding, 64, {5}},
    {every_core, stack_forwarding, 64, {5}},
    {skylake, integer_forwarding, 64, {4.5}},
    {skylake, stack_forwarding, 64, {4.5}},
    {zen1 | zen2, integer_forwarding, 64, {4}},
    {golden_cove | since_zen3, integer_forwarding, 64, {0}},
    {ice_lake | golden_cove | zen2 | since_zen3, stack_forwarding, 64, {0}},
    {every_core, vector_forwarding, 64, {6}},
    {intel, vector_forwarding, 256, {7}},
    {skylake | ice_lake, vector_forwarding, 64, {5}},
    {skylake | ice_lake, vector_forwarding, 256, {6}},
    {since_skylake, vector_forwarding, 512, {10}},
    {zen, vector_forwarding, 64, {9}},
    {zen, vector_forwarding, 256, {10}},
    {zen1 | zen2, vector_forwarding, 64, {8}},
    {every_core, failed_forwarding, 64, {15}},
    {intel, failed_forwarding, 64, {15, 14}},
    {ice_lake | golden_cove | zen, failed_forwarding, 64, {19, 18}},

    // Arithmetic. LLVM gives recent Xeons one 512-bit unit where most have two, and Zen 5 the units of Zen 4.
    // [InstLat]; [OSACA] for the second unit of a Xeon; [measured] for the latency of Zen 5's vector_alu.
    {golden_cove, fp_add, 64, {2}},
    {ice_lake, fp_add, 512, {4, 0.5, keep, ports_0_and_5}},
    {golden_cove, fp_add, 512, {3.3, 0.5, keep, ports_0_and_5}},
    {golden_cove, fp_multiply, 64, {4}},
    {golden_cove, fp_fused, 64, {4}},
    {ice_lake | golden_cove, fp_multiply, 512, {4, 0.5, keep, ports_0_and_5}},
    {ice_lake | golden_cove, fp_fused, 512, {4, 0.5, keep, ports_0_and_5}},
    {ice_lake | golden_cove, vector_alu, 512, {1, 0.5, keep, ports_0_and_5}},
    {zen4, fp_fused, 64, {4, 0.5}},
    {zen4, fp_fused, 512, {4, 1}},
    {zen5, integer_alu, 64, {1, 1 / 6.0}},
    {zen5, integer_multiply, 64, {3, 1 / 3.0}},
    {zen5, vector_alu, 64, {2, 0.25}},
    {zen5, shuffle, 64, {keep, 0.25}},
    {zen5, fp_compare, 64, {2, 0.5}},
    {zen5, fp_add, 64, {2, 0.5}},
    {zen5, fp_multiply, 64, {3, 0.5}},
    {zen5, fp_fused, 64, {4, 0.5}},

    // Dividers. Integer division depends on the data: these are for small quotients. [InstLat]
    {since_skylake, divide_f32, 64, {11, 3}},
    {since_skylake, divide_f32, 256, {11, 5}},
    {since_skylake, divide_f32, 512, {18, 11}},
    {since_skylake, divide_f64, 64, {14, 4}},
    {since_skylake, divide_f64, 256, {14, 8}},
    {since_skylake, divide_f64, 512, {23, 16}},
    {since_skylake, root_f32, 64, {12, 3}},
    {since_skylake, root_f32, 256, {12, 6}},
    {since_skylake, root_f32, 512, {19, 12}},
    {since_skylake, root_f64, 64, {18, 6}},
    {since_skylake, root_f64, 256, {18, 12}},
    {since_skylake, root_f64, 512, {31, 24}},
    {zen2 | since_zen3, divide_f32, 64, {10.5, 3}},
    {zen2 | since_zen3, divide_f64, 64, {13, 4.5}},
    {zen2 | since_zen3, root_f32, 64, {14, 5}},
    {zen2 | since_zen3, root_f64, 64, {20, 8.5}},
    {zen4, divide_f64, 64, {13, 5}},
    {zen4, divide_f32, 512, {keep, 6}},
    {zen4, divide_f64, 512, {keep, 9}},
    {zen4, root_f32, 512, {keep, 9.5}},
    {zen4, root_f64, 512, {keep, 17}},
    {zen5, divide_f32, 64, {10, 2.5}},
    {zen5, divide_f64, 64, {13, 4}},
    {zen5, root_f32, 64, {14, 4.5}},
    {zen5, root_f64, 64, {20, 7.5}},
    {sandy_bridge | haswell, divide_i32, 64, {24, 9, 10}},
    {skylake, divide_i32, 64, {24, 6, 10}},
    {sandy_bridge | haswell | skylake, divide_i64, 64, {38, 24, 45}},
    {ice_lake | golden_cove, divide_i32, 64, {12, 6, 4}},
    {ice_lake | golden_cove, divide_i64, 64, {15, 10, 4}},
    {zen1 | zen2, divide_i32, 64, {18, 18, 2}},
    {zen1 | zen2, divide_i64, 64, {18, 18, 2}},
    {since_zen3, divide_i32, 64, {10, 6, 2}},
    {since_zen3, divide_i64, 64, {11, 7, 2}},
    // [OSACA] for the divisions up to 128 bits; the rest is [untraced].
    {a64fx, divide_f32, 64, {keep, 29}},  // Its divider is not pipelined at all.
    {a64fx, divide_f64, 64, {keep, 43}},
    {a64fx, root_f32, 64, {keep, 29}},
    {a64fx, root_f64, 64, {keep, 43}},
    {a64fx, divide_f32, 512, {keep, 98}},
    {a64fx, divide_f64, 512, {keep, 154}},
    {a64fx, root_f32, 512, {keep, 98}},
    {a64fx, root_f64, 512, {keep, 154}},
    {neoverse_v2, divide_f64, 64, {keep, 2.5}},
    {neoverse_v2, divide_f64, 128, {keep, 5}},
    {neoverse_v2, divide_f32, 64, {keep, 1.5}},
    {neoverse_v2, divide_f32, 128, {keep, 3}},

    // Gathers and scatters, which are microcode on Zen. [InstLat], from before Intel's microcode against Downfall.
    {haswell, gather_32, 128, {20, 6, 14}},
    {haswell, gather_32, 256, {22, 9, 22}},
    {haswell, gather_64, 128, {18, 5, 10}},
    {haswell, gather_64, 256, {20, 7, 16}},
    {since_skylake, gather_32, 128, {20, 3, 5}},
    {since_skylake, gather_32, 256, {22, 5, 5}},
    {since_skylake, gather_32, 512, {26, 9.5, 5}},
    {since_skylake, gather_64, 128, {18, 2, 5}},
    {since_skylake, gather_64, 256, {20, 3, 5}},
    {since_skylake, gather_64, 512, {21, 5, 5}},
    {golden_cove, gather_32, 128, {22, 2}},
    {golden_cove, gather_32, 256, {24, 3}},
    {golden_cove, gather_32, 512, {26, 5.7}},
    {golden_cove, gather_64, 128, {20, 1.5}},
    {golden_cove, gather_64, 256, {23, 2}},
    {golden_cove, gather_64, 512, {23, 3}},
    {zen1 | zen2, gather_32, 128, {18, 9, 38}},
    {zen1 | zen2, gather_32, 256, {24, 16, 65}},
    {zen1 | zen2, gather_64, 128, {14, 6, 18}},
    {zen1 | zen2, gather_64, 256, {18, 9, 32}},
    {since_zen3, gather_32, 128, {15, 5, 24}},
    {since_zen3, gather_32, 256, {20, 9, 42}},
    {since_zen3, gather_32, 512, {30, 17, 81}},
    {since_zen3, gather_64, 128, {13, 4, 18}},
    {since_zen3, gather_64, 256, {15, 5, 24}},
    {since_zen3, gather_64, 512, {22, 10, 48}},
    {zen5, gather_32, 128, {17, 4}},
    {zen5, gather_32, 256, {22, 5.6}},
    {zen5, gather_32, 512, {30, 12}},
    {zen5, gather_64, 128, {15, 3}},
    {zen5, gather_64, 256, {16, 4}},
    {zen5, gather_64, 512, {22, 7}},
    {since_skylake, scatter_32, 128, {keep, 6, 12}},
    {since_skylake, scatter_32, 256, {keep, 9, 20}},
    {since_skylake, scatter_32, 512, {keep, 16, 36}},
    {since_skylake, scatter_64, 128, {keep, 5, 8}},
    {since_skylake, scatter_64, 256, {keep, 6, 12}},
    {since_skylake, scatter_64, 512, {keep, 10, 20}},
    {zen4 | zen5, scatter_32, 128, {keep, 7, 27}},
    {zen4 | zen5, scatter_32, 256, {keep, 12, 49}},
    {zen4 | zen5, scatter_32, 512, {keep, 22, 89}},
    {zen4 | zen5, scatter_64, 128, {keep, 5, 17}},
    {zen4 | zen5, scatter_64, 256, {keep, 7, 28}},
    {zen4 | zen5, scatter_64, 512, {keep, 12, 48}},
    {zen5, scatter_32, 128, {keep, 6}},
    {zen5, scatter_32, 256, {keep, 9}},
    {zen5, scatter_32, 512, {keep, 17}},
    {zen5, scatter_64, 128, {keep, 3}},
    {zen5, scatter_64, 256, {keep, 5}},
    {zen5, scatter_64, 512, {keep, 9}},

    // x87. [InstLat] for additions and multiplications; the rest is [measured] for Zen 3, and otherwise [untraced].
    {intel | zen, x87_move, 64, {1, 0.5, 1}},
    {intel, x87_add, 64, {3, 1}},
    {intel, x87_multiply, 64, {5, 1}},
    {since_skylake, x87_divide, 64, {15, 4.5}},
    {since_skylake, x87_root, 64, {19, 7}},
    {intel, x87_extended_load, 64, {4, 2, 4}},
    {intel, x87_extended_store, 64, {4, 5, 7}},
    {zen1 | zen2, x87_add, 64, {5, 1}},
    {zen1 | zen2, x87_multiply, 64, {5, 1}},
    {since_zen3, x87_add, 64, {6.5, 1.1, keep, "FP0"}},
    {since_zen3, x87_multiply, 64, {6.5, 1.1, keep, "FP0"}},
    {zen, x87_divide, 64, {15, 6}},
    {zen, x87_root, 64, {22, 10}},
    {zen, x87_extended_load, 64, {6, 4, 8}},
    {zen, x87_extended_store, 64, {6, 18, 13}},

    // Lion Cove, where it differs from Golden Cove. [InstLat]
    {lion_cove, issue, 64, {keep, 1 / 8.0}},
    {lion_cove, integer_alu, 64, {1, 1 / 6.0}},
    {lion_cove, integer_multiply, 64, {3, 1 / 3.0}},
    {lion_cove, vector_alu, 64, {1, 0.25}},
    {lion_cove, shuffle, 64, {1, 0.5}},
    {lion_cove, fp_compare, 64, {4, 0.5}},
    {lion_cove, fp_multiply, 64, {3, 0.5}},
    {lion_cove, fp_fused, 64, {4, 0.5}},
    {lion_cove, divide_f32, 64, {7, 2}},
    {lion_cove, divide_f64, 64, {10, 3.5}},
    {lion_cove, root_f32, 64, {10, 3.5}},
    {lion_cove, root_f64, 64, {15, 6}},

    // Intel's E-cores, to which LLVM gives the model of a P-core. [InstLat], but [untraced] for the latency of a
    // vector load.
    {gracemont, issue, 64, {keep, 1 / 5.0}},
    {crestmont, issue, 64, {keep, 1 / 6.0}},
    {skymont, issue, 64, {keep, 1 / 8.0}},
    {gracemont, integer_move, 64, {0, 0, 1}},
    {gracemont, vector_move, 64, {0, 0, 1}},
    {gracemont, vector_move, 256, {1, 2 / 3.0}},
    {skymont, vector_move, 256, {1, 0.5}},
    {gracemont, access, 64, {keep, 1 / 4.0}},
    {skymont, access, 64, {keep, 1 / 5.0}},
    {gracemont, integer_load, 64, {3, 1 / 2.0}},
    {skymont, integer_load, 64, {4, 1 / 3.0}},
    {gracemont, vector_load, 64, {6, 1 / 2.0}},
    {gracemont, vector_load, 256, {6, 1}},
    {skymont, vector_load, 64, {6, 1 / 3.0}},
    {skymont, vector_load, 256, {6, 2 / 3.0}},
    {gracemont, integer_store, 64, {keep, 1 / 2.0}},
    {gracemont, vector_store, 64, {keep, 1 / 2.0}},
    {gracemont, vector_store, 256, {keep, 1}},
    {gracemont, integer_forwarding, 64, {0}},
    {gracemont, stack_forwarding, 64, {0}},
    {gracemont, atomic, 64, {18, 18}},
    {gracemont, integer_alu, 64, {1, 1 / 4.0}},
    {skymont, integer_alu, 64, {1, 1 / 7.0}},
    {gracemont, integer_multiply, 64, {5, 0.5}},
    {skymont, integer_multiply, 64, {4, 0.6}},
    {skymont, vector_alu, 64, {1, 0.25}},
    {skymont, vector_alu, 256, {1, 0.5}},
    {gracemont, vector_multiply, 64, {4, 2}},
    {gracemont, vector_multiply, 256, {4, 4}},
    {crestmont, vector_multiply, 64, {4, 1}},
    {crestmont, vector_multiply, 256, {4, 2}},
    {skymont, vector_multiply, 64, {4, 0.5}},
    {skymont, vector_multiply, 256, {4, 1}},
    {gracemont, shuffle, 64, {1, 1 / 3.0, keep, "Port0[015]"}},
    {gracemont, shuffle, 256, {1, 2 / 3.0}},
    {skymont, shuffle, 64, {1, 0.25}},
    {skymont, shuffle, 256, {1, 0.5}},
    {gracemont, fp_compare, 64, {3, 0.5}},
    {gracemont, fp_compare, 256, {3, 1}},
    {skymont, fp_compare, 64, {2, 0.25}},
    {skymont, fp_compare, 256, {2, 0.5}},
    {gracemont, fp_add, 64, {3, 0.5, keep, ports_0_and_1}},
    {gracemont, fp_add, 256, {3, 1}},
    {skymont, fp_add, 64, {2, 0.25}},
    {skymont, fp_add, 256, {2, 0.5}},
    {gracemont, fp_multiply, 64, {4, 0.5, keep, ports_0_and_1}},
    {gracemont, fp_multiply, 256, {4, 1}},
    {skymont, fp_multiply, 64, {3, 0.25}},
    {skymont, fp_multiply, 256, {3, 0.5}},
    {gracemont, fp_fused, 64, {6, 0.5, keep, ports_0_and_1}},
    {gracemont, fp_fused, 256, {6, 1}},
    {skymont, fp_fused, 64, {4, 0.25}},
    {skymont, fp_fused, 256, {4, 0.5}},
    {gracemont, divide_f32, 64, {10, 5}},
    {gracemont, divide_f32, 128, {15, 10}},
    {gracemont, divide_f32, 256, {20, 20}},
    {skymont, divide_f32, 64, {10, 2.5}},
    {skymont, divide_f32, 128, {15, 5}},
    {skymont, divide_f32, 256, {15, 10}},
    {gracemont, divide_f64, 64, {13, 8}},
    {gracemont, divide_f64, 128, {21, 16}},
    {gracemont, divide_f64, 256, {32, 32}},
    {skymont, divide_f64, 64, {13, 4}},
    {skymont, divide_f64, 128, {21, 8}},
    {skymont, divide_f64, 256, {21, 16}},
    {gracemont, root_f32, 64, {11, 6}},
    {gracemont, root_f32, 128, {17, 12}},
    {gracemont, root_f32, 256, {24, 24}},
    {skymont, root_f32, 64, {11, 3}},
    {skymont, root_f32, 128, {17, 6}},
    {skymont, root_f32, 256, {17, 12}},
    {gracemont, root_f64, 64, {17, 12}},
    {gracemont, root_f64, 128, {29, 24}},
    {gracemont, root_f64, 256, {48, 48}},
    {skymont, root_f64, 64, {17, 6}},
    {skymont, root_f64, 128, {29, 12}},
    {skymont, root_f64, 256, {29, 24}},
    {gracemont, divide_i32, 64, {12, 6}},
    {gracemont, divide_i64, 64, {12, 6}},
    {gracemont, gather_32, 128, {26, 26}},
    {gracemont, gather_32, 256, {31, 31}},
    {gracemont, gather_64, 128, {29, 29}},
    {gracemont, gather_64, 256, {31, 31}},
    {crestmont, gather_32, 128, {15, 15}},
    {crestmont, gather_32, 256, {21, 21}},
    {crestmont, gather_64, 128, {14, 14}},
    {crestmont, gather_64, 256, {16, 16}},
    {skymont, gather_32, 128, {5.5, 5.5}},
    {skymont, gather_32, 256, {10, 10}},
    {skymont, gather_64, 128, {4.5, 4.5}},
    {skymont, gather_64, 256, {7, 7}},
    {gracemont, x87_add, 64, {3, 1}},
    {gracemont, x87_multiply, 64, {5, 2}},
});
// clang-format on

void overlay(Correction& below, const Correction& above) {
  if (above.latency) below.latency = above.latency;
  if (above.cycles) below.cycles = above.cycles;
  if (above.slots) below.slots = above.slots;
  if (above.ports != nullptr) below.ports = above.ports;
}

}  // namespace

Corrections::Corrections(std::string_view cpu_name, std::string_view model_name) {
  const auto* core = std::ranges::find(cores, cpu_name, &Core::name);
  if (core == cores.end()) core = std::ranges::find(cores, model_name, &Core::name);
  if (core != cores.end()) {
    front_end_ = core->front_end;
    vector_units_ = core->vector_units;
    lane_crossing_opcodes_ = core->lane_crossing_opcodes;
    widening_load_opcodes_ = core->widening_load_opcodes;
  }
  const unsigned own = core == cores.end() ? unlisted : core->bits;
  for (const Row& row : rows)
    for (const unsigned bits : class_widths)
      if ((row.cores & own) != 0 && bits >= row.from_bits) overlay((*this)[{row.kind, bits}], row.correction);
}

}  // namespace loopglass::machine
