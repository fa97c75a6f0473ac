#include "machine/opcodes.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <span>

namespace loopglass::machine {
namespace {

using enum Kind;

struct Family {
  Kind kind;
  const char* pattern;
  std::array<std::string_view, 4> typical{};  // Scalar, then 128, 256 and 512 bits.
};

// clang-format off
constexpr auto x86_families = std::to_array<Family>({
    {integer_move, "MOV@(32|64)rr?(_REV)"},
    {integer_alu, "@(ADD|SUB|AND|OR|XOR|CMP|TEST|INC|DEC|NEG|NOT)[1368]*", {"ADD64rr"}},
    {integer_multiply, "IMUL@(32|64)r[rm]*", {"IMUL64rr"}},
    {divide_i32, "?(I)DIV@(8|16|32)[rm]", {"IDIV32r"}},
    {divide_i64, "?(I)DIV64[rm]", {"IDIV64r"}},
    {vector_move, "?(V)MOV@(AP[SD]|UP[SD]|DQ[AU]*)*(Y|Z|128|256)rr?(_REV)",
     {"VMOVAPDrr", "VMOVAPDrr", "VMOVAPDYrr", "VMOVAPDZrr"}},
    {vector_alu, "?(V)@(P@(ADD|SUB)[BWDQ]|P@(AND|OR|XOR)|@(AND|ANDN|OR|XOR)P[SD])*",
     {"VPADDQrr", "VPADDQrr", "VPADDQYrr", "VPADDQZrr"}},
    {vector_multiply, "?(V)PMULLD*", {"VPMULLDrr", "VPMULLDrr", "VPMULLDYrr", "VPMULLDZrr"}},
    {shuffle, "?(V)@(?(P)UNPCK|SHUFP[SD]|PSHUFD)*", {"VUNPCKLPDrr", "VUNPCKLPDrr", "VUNPCKLPDYrr", "VUNPCKLPDZrr"}},
    {fp_compare, "?(V)@(MIN|MAX|CMP)?(C)[PS][SD]*r*", {"VMAXSDrr", "VMAXPDrr", "VMAXPDYrr", "VMAXPDZrr"}},
    {fp_add, "?(V)@(ADD|SUB|ADDSUB)[PS][SD]*", {"VADDSDrr", "VADDPDrr", "VADDPDYrr", "VADDPDZrr"}},
    {fp_multiply, "?(V)MUL[PS][SD]*", {"VMULSDrr", "VMULPDrr", "VMULPDYrr", "VMULPDZrr"}},
    {fp_fused, "VF?(N)M+(ADD|SUB)*([123])[PS][SD]*",
     {"VFMADD231SDr", "VFMADD231PDr", "VFMADD231PDYr", "VFMADD231PDZr"}},
    {divide_f32, "?(V)DIV[PS]S*", {"VDIVSSrr", "VDIVPSrr", "VDIVPSYrr", "VDIVPSZrr"}},
    {divide_f64, "?(V)DIV[PS]D*", {"VDIVSDrr", "VDIVPDrr", "VDIVPDYrr", "VDIVPDZrr"}},
    {root_f32, "?(V)SQRT[PS]S*", {"VSQRTSSr", "VSQRTPSr", "VSQRTPSYr", "VSQRTPSZr"}},
    {root_f64, "?(V)SQRT[PS]D*", {"VSQRTSDr", "VSQRTPDr", "VSQRTPDYr", "VSQRTPDZr"}},
    {gather_32, "V@(GATHER[DQ]PS|PGATHER[DQ]D)*"},
    {gather_64, "V@(GATHER[DQ]PD|PGATHER[DQ]Q)*"},
    {scatter_32, "V@(SCATTER[DQ]PS|PSCATTER[DQ]D)*"},
    {scatter_64, "V@(SCATTER[DQ]PD|PSCATTER[DQ]Q)*"},
    {x87_move, "@(LD_Frr|ST_Frr|ST_FPrr)"},
    {x87_exchange, "XCH_F"},
    {x87_add, "@(ADD|SUB|SUBR)_F*"},
    {x87_multiply, "MUL_F*"},
    {x87_divide, "DIV?(R)_F*"},
    {x87_root, "SQRT_F"},
    {x87_extended_load, "LD_F80m"},
    {x87_extended_store, "ST_FP80m"},
    {integer_load, "", {"MOV64rm"}},
    {vector_load, "", {"VMOVSDrm", "VMOVUPDrm", "VMOVUPDYrm", "VMOVUPDZrm"}},
    {integer_store, "", {"MOV64mr"}},
    {vector_store, "", {"VMOVSDmr", "VMOVUPDmr", "VMOVUPDYmr", "VMOVUPDZmr"}},
});

constexpr auto aarch64_families = std::to_array<Family>({
    {integer_alu, "@(ADD|SUB|AND|ORR|EOR)?(S)[WX]ri", {"ADDXri"}},
    {integer_multiply, "M@(ADD|SUB)[WX]rrr", {"MADDXrrr"}},
    {divide_i32, "[SU]DIVWr", {"SDIVWr"}},
    {divide_i64, "[SU]DIVXr", {"SDIVXr"}},
    {vector_alu, "@(ADD|SUB)@(v*i+([0-9])|_ZZZ_?)", {"ADDv2i64", "ADDv2i64", "ADD_ZZZ_D", "ADD_ZZZ_D"}},
    {vector_multiply, "MULv4i32", {"MULv4i32", "MULv4i32", "MUL_ZPmZ_S", "MUL_ZPmZ_S"}},
    {shuffle, "", {"ZIP1v2i64", "ZIP1v2i64", "ZIP1_ZZZ_D", "ZIP1_ZZZ_D"}},
    {fp_add, "F@(ADD|SUB)@([SD]rr|v*|_Z*)", {"FADDDrr", "FADDv2f64", "FADD_ZZZ_D", "FADD_ZZZ_D"}},
    {fp_multiply, "FMUL@([SD]rr|v*|_Z*)", {"FMULDrr", "FMULv2f64", "FMUL_ZZZ_D", "FMUL_ZZZ_D"}},
    {fp_fused, "F?(N)M@(@(ADD|SUB)[SD]rrr|L[AS]v*|@(LA|LS|AD|SB)_Z*)",
     {"FMADDDrrr", "FMLAv2f64", "FMLA_ZPmZZ_D", "FMLA_ZPmZZ_D"}},
    {divide_f32, "FDIV@(Srr|v?f32|?(R)_Z*_S)", {"FDIVSrr", "FDIVv4f32", "FDIV_ZPmZ_S", "FDIV_ZPmZ_S"}},
    {divide_f64, "FDIV@(Drr|v2f64|?(R)_Z*_D)", {"FDIVDrr", "FDIVv2f64", "FDIV_ZPmZ_D", "FDIV_ZPmZ_D"}},
    {root_f32, "FSQRT@(Sr|v?f32|_Z*_S)", {"FSQRTSr", "FSQRTv4f32", "FSQRT_ZPmZ_S", "FSQRT_ZPmZ_S"}},
    {root_f64, "FSQRT@(Dr|v2f64|_Z*_D)", {"FSQRTDr", "FSQRTv2f64", "FSQRT_ZPmZ_D", "FSQRT_ZPmZ_D"}},
    {integer_load, "", {"LDRXui"}},
    {vector_load, "", {"LDRDui", "LDRQui", "LD1D_IMM", "LD1D_IMM"}},
    {integer_store, "", {"STRXui"}},
    {vector_store, "", {"STRDui", "STRQui", "ST1D_IMM", "ST1D_IMM"}},
});
// clang-format on

std::span<const Family> families_of(Architecture architecture) {
  if (architecture == Architecture::x86_64) return x86_families;
  return aarch64_families;
}

}  // namespace

bool matches(const char* pattern, const char* name) { return fnmatch(pattern, name, FNM_EXTMATCH) == 0; }

Kind kind_of_opcode(Architecture architecture, const char* opcode) {
  for (const Family& family : families_of(architecture))
    if (matches(family.pattern, opcode)) return family.kind;
  return other;
}

std::string_view typical_opcode(Architecture architecture, CostClass cost_class) {
  const auto families = families_of(architecture);
  const auto family = std::ranges::find(families, cost_class.kind, &Family::kind);
  return family == families.end() ? "" : family->typical[width_index(cost_class.bits)];
}

std::string opcode_at_256_bits(std::string opcode) {
  const std::size_t width = opcode.rfind('Z');
  return width == std::string::npos ? "" : opcode.insert(width + 1, "256");
}

}  // namespace loopglass::machine
