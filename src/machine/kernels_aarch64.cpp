#ifdef __aarch64__

#include <sys/auxv.h>

#include "machine/kernels.h"

// clang-format off
#define CLOBBERS "memory", "cc", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17", \
  "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", \
  "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v30", "v31"

// The rounds are counted in %0, and the scratch is at %1.
#define KERNEL(before, round) [](std::uint64_t rounds, void* scratch) { \
  asm volatile(before "\n.p2align 6\n1:\n" round "\nsubs %0, %0, #1\nb.ne 1b" \
               : "+&r"(rounds) : "r"(scratch) : CLOBBERS); }

// A round is one operation 48 times over, on one register or on each of several, named \r.
#define VECTORS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23"
#define CHAINED(operation) ".irp r,0\n.rept 48\n" operation "\n.endr\n.endr"
#define ON_VECTORS(operation) ".irp r," VECTORS "," VECTORS "\n" operation "\n.endr"
#define ON_INTEGERS(operation) ".rept 6\n.irp r,8,9,10,11,12,13,14,15\n" operation "\n.endr\n.endr"

#define INTEGER(round) KERNEL("mov x16, #7\nmov x17, #12345", round)

// Register 30 holds numbers near one, and the others irregular numbers.
#define NEON(round) KERNEL(".irp r," VECTORS ",31\nldr q\\r, [%1, #64]\n.endr\nldr q30, [%1]", round)
#define SVE_ON ".arch_extension sve\nptrue p0.b\n"
#define SVE(round) KERNEL(SVE_ON ".irp r," VECTORS ",31\nld1rd z\\r\\().d, p0/z, [%1, #64]\n.endr\n" \
                          "ld1rd z30.d, p0/z, [%1]", round)
#define BOTH_WAYS(unit, operation) unit(CHAINED(operation)), unit(ON_VECTORS(operation))

// The three arrays are at %0, x9 and x10, and the first ends at x8.
#define STREAM(before, round) [](void* array, std::size_t size) { \
  asm volatile("add x9, %0, %1\nadd x10, x9, %1\nmov x8, x9\n" before "\n.p2align 6\n1:\n" round \
               "\ncmp %0, x8\nb.lo 1b" : "+&r"(array) : "r"(size) : CLOBBERS); }

namespace loopglass::machine {
namespace {

HostKernels neon_kernels() {
  return {
      .clock = INTEGER(CHAINED("add x17, x17, x16")),
      .peak = NEON(ON_VECTORS("fmla v\\r\\().2d, v30.2d, v31.2d")),
      .peak_flops = 4,
      .triad = STREAM("movi v4.2d, #0",
                      ".rept 4\nldp q0, q1, [x9], #32\nldp q2, q3, [x10], #32\nfmla v0.2d, v2.2d, v4.2d\n"
                      "fmla v1.2d, v3.2d, v4.2d\nstp q0, q1, [%0], #32\n.endr"),
      .read = STREAM("", ".irp r,0,32,64,96\nldp q0, q1, [%0, #\\r]\n.endr\nadd %0, %0, #128"),
      .probes = {
          {{Kind::integer_alu}, nullptr, INTEGER(ON_INTEGERS("add x\\r, x\\r, #1"))},
          {{Kind::integer_multiply}, INTEGER(CHAINED("mul x17, x17, x16")), INTEGER(ON_INTEGERS("mul x\\r, x17, x16"))},
          {{Kind::divide_i32}, nullptr, INTEGER(ON_INTEGERS("sdiv w\\r, w17, w16"))},
          {{Kind::divide_i64}, nullptr, INTEGER(ON_INTEGERS("sdiv x\\r, x17, x16"))},
          {{Kind::stack_forwarding},
           INTEGER(CHAINED("str x17, [%1, #192]\nldr x17, [%1, #192]\nadd x17, x17, x16\nadd x17, x17, x16")), nullptr, 2},
          {{Kind::fp_add}, BOTH_WAYS(NEON, "fadd d\\r, d\\r, d30")},
          {{Kind::fp_multiply}, BOTH_WAYS(NEON, "fmul d\\r, d\\r, d30")},
          {{Kind::fp_fused}, BOTH_WAYS(NEON, "fmadd d\\r, d\\r, d30, d31")},
          {{Kind::divide_f32}, BOTH_WAYS(NEON, "fdiv s\\r, s30, s\\r")},
          {{Kind::divide_f64}, BOTH_WAYS(NEON, "fdiv d\\r, d30, d\\r")},
          {{Kind::root_f32}, nullptr, NEON(ON_VECTORS("fsqrt s\\r, s31"))},
          {{Kind::root_f64}, nullptr, NEON(ON_VECTORS("fsqrt d\\r, d31"))},
          {{Kind::vector_forwarding}, NEON(CHAINED("str d0, [%1, #192]\nldr d0, [%1, #192]"))},
          {{Kind::vector_alu, 128}, BOTH_WAYS(NEON, "add v\\r\\().2d, v\\r\\().2d, v30.2d")},
          {{Kind::fp_add, 128}, BOTH_WAYS(NEON, "fadd v\\r\\().2d, v\\r\\().2d, v30.2d")},
          {{Kind::fp_multiply, 128}, BOTH_WAYS(NEON, "fmul v\\r\\().2d, v\\r\\().2d, v30.2d")},
          {{Kind::fp_fused, 128}, nullptr, NEON(ON_VECTORS("fmla v\\r\\().2d, v30.2d, v31.2d"))},
          {{Kind::divide_f32, 128}, BOTH_WAYS(NEON, "fdiv v\\r\\().4s, v30.4s, v\\r\\().4s")},
          {{Kind::divide_f64, 128}, BOTH_WAYS(NEON, "fdiv v\\r\\().2d, v30.2d, v\\r\\().2d")},
          {{Kind::root_f32, 128}, nullptr, NEON(ON_VECTORS("fsqrt v\\r\\().4s, v31.4s"))},
          {{Kind::root_f64, 128}, nullptr, NEON(ON_VECTORS("fsqrt v\\r\\().2d, v31.2d"))},
          {{Kind::vector_forwarding, 128}, NEON(CHAINED("str q0, [%1, #192]\nldr q0, [%1, #192]"))}}};
}

void use_sve(HostKernels& kernels, unsigned bits) {
  kernels.peak = SVE(ON_VECTORS("fmla z\\r\\().d, p0/m, z30.d, z31.d"));
  kernels.peak_flops = 2.0 * bits / 64;
  kernels.triad = STREAM(SVE_ON "dup z4.d, #0",
                         ".irp r,0,1,2,3\nld1d z0.d, p0/z, [x9, #\\r, mul vl]\nld1d z1.d, p0/z, [x10, #\\r, mul vl]\n"
                         "fmla z0.d, p0/m, z1.d, z4.d\nst1d z0.d, p0, [%0, #\\r, mul vl]\n.endr\n"
                         "addvl %0, %0, #4\naddvl x9, x9, #4\naddvl x10, x10, #4");
  kernels.read = STREAM(SVE_ON, ".irp r,0,1,2,3\nld1d z\\r\\().d, p0/z, [%0, #\\r, mul vl]\n.endr\naddvl %0, %0, #4");
  kernels.probes.insert(kernels.probes.end(), {
      {{Kind::fp_add, bits}, BOTH_WAYS(SVE, "fadd z\\r\\().d, z\\r\\().d, z30.d")},
      {{Kind::fp_multiply, bits}, BOTH_WAYS(SVE, "fmul z\\r\\().d, z\\r\\().d, z30.d")},
      {{Kind::fp_fused, bits}, BOTH_WAYS(SVE, "fmad z\\r\\().d, p0/m, z30.d, z31.d")},
      {{Kind::divide_f32, bits}, BOTH_WAYS(SVE, "fdivr z\\r\\().s, p0/m, z\\r\\().s, z30.s")},
      {{Kind::divide_f64, bits}, BOTH_WAYS(SVE, "fdivr z\\r\\().d, p0/m, z\\r\\().d, z30.d")},
      {{Kind::root_f32, bits}, nullptr, SVE(ON_VECTORS("fsqrt z\\r\\().s, p0/m, z31.s"))},
      {{Kind::root_f64, bits}, nullptr, SVE(ON_VECTORS("fsqrt z\\r\\().d, p0/m, z31.d"))}});
}
// clang-format on

unsigned sve_bits() {
  if ((getauxval(AT_HWCAP) & HWCAP_SVE) == 0) return 0;
  std::uint64_t bytes = 0;
  asm volatile(".arch_extension sve\ncntb %0" : "=r"(bytes));
  return static_cast<unsigned>(8 * bytes);
}

}  // namespace

HostKernels host_kernels() {
  HostKernels kernels = neon_kernels();
  if (const unsigned bits = sve_bits(); bits == 256 || bits == 512) use_sve(kernels, bits);
  return kernels;
}

}  // namespace loopglass::machine

#endif
