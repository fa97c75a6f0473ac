#ifdef __x86_64__

#include "machine/kernels.h"

// clang-format off
#define CLOBBERS "memory", "cc", "rax", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", \
  "xmm13", "xmm14", "xmm15"

// The scratch is at %rdi, and the rounds are counted in %rcx.
#define KERNEL(before, round, after) [](std::uint64_t rounds, void* scratch) { \
  asm volatile(before "\n.p2align 6\n1:\n" round "\ndec %%rcx\njnz 1b\n" after \
               : "+c"(rounds) : "D"(scratch) : CLOBBERS); }

// A round is one operation 48 times over, on one register or on each of several, named \r.
#define CHAINED(operation) ".rept 48\n.irp r,0\n" operation "\n.endr\n.endr"
#define ON_VECTORS(operation) ".rept 4\n.irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" operation "\n.endr\n.endr"
#define ON_INTEGERS(operation) ".rept 6\n.irp r,8,9,10,11,12,13,14,15\n" operation "\n.endr\n.endr"

#define INTEGER(round) KERNEL("mov $7, %%r8d\nmov $3, %%eax\nlea 128(%%rdi), %%r9", round, "")

// `v` is a kind of vector register. Register 14 holds numbers near one, 13 zeros, and the others irregular numbers.
#define VECTOR(v, round) KERNEL( \
  ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,15\nvmovupd 64(%%rdi), %%" v "\\r\n.endr\n" \
  "vmovupd (%%rdi), %%" v "14\nvxorpd %%xmm13, %%xmm13, %%xmm13", round, "vzeroupper")
#define BOTH_WAYS(v, operation) VECTOR(v, CHAINED(operation)), VECTOR(v, ON_VECTORS(operation))
#define THREE(name, v, first, second) name " %%" v first ", %%" v second ", %%" v "\\r"

// `s` is "s" for scalars and "p" for packed vectors; `move` moves one of them, and `root` is the extra operand
// of a scalar square root.
#define FP_PROBES(bits, v, s, move, root) std::initializer_list<Probe>{ \
  {{Kind::fp_add, bits}, BOTH_WAYS(v, THREE("vadd" s "d", v, "14", "\\r"))}, \
  {{Kind::fp_multiply, bits}, BOTH_WAYS(v, THREE("vmul" s "d", v, "14", "\\r"))}, \
  {{Kind::fp_fused, bits}, BOTH_WAYS(v, THREE("vfmadd231" s "d", v, "14", "15"))}, \
  {{Kind::divide_f32, bits}, BOTH_WAYS(v, THREE("vdiv" s "s", v, "\\r", "14"))}, \
  {{Kind::divide_f64, bits}, BOTH_WAYS(v, THREE("vdiv" s "d", v, "\\r", "14"))}, \
  {{Kind::root_f32, bits}, nullptr, VECTOR(v, ON_VECTORS("vsqrt" s "s %%" v "15, " root "%%" v "\\r"))}, \
  {{Kind::root_f64, bits}, nullptr, VECTOR(v, ON_VECTORS("vsqrt" s "d %%" v "15, " root "%%" v "\\r"))}, \
  {{Kind::vector_load, bits}, nullptr, VECTOR(v, ON_VECTORS(move " 192+\\r*" #bits "/8(%%rdi), %%" v "\\r"))}, \
  {{Kind::vector_store, bits}, nullptr, VECTOR(v, ON_VECTORS(move " %%" v "15, 192+\\r*" #bits "/8(%%rdi)"))}, \
  {{Kind::vector_forwarding, bits}, VECTOR(v, CHAINED(move " %%" v "0, 192(%%rdi)\n" move " 192(%%rdi), %%" v "0"))}}

// `index` is the register of a gather of doubles; `mask_on` fills the mask, which is `before` or `after`.
#define GATHER(name, v, index, mask_on, before, after) VECTOR(v, ON_VECTORS( \
  mask_on "\nvxorpd %%xmm\\r, %%xmm\\r, %%xmm\\r\n" name " " before "(%%rdi,%%" index "13,8), %%" v "\\r" after))
#define PACKED_PROBES(bits, v, half, mask_on, before, after) std::initializer_list<Probe>{ \
  {{Kind::vector_alu, bits}, BOTH_WAYS(v, THREE("vpaddq", v, "14", "\\r"))}, \
  {{Kind::vector_multiply, bits}, BOTH_WAYS(v, THREE("vpmulld", v, "14", "\\r"))}, \
  {{Kind::gather_32, bits}, nullptr, GATHER("vgatherdps", v, v, mask_on, before, after)}, \
  {{Kind::gather_64, bits}, nullptr, GATHER("vgatherdpd", v, half, mask_on, before, after)}}

#define STREAM(before, each_vector, bytes, after) [](void* array, std::size_t size) { \
  asm volatile("lea (%%rdi,%%rsi), %%rax\nlea (%%rax,%%rsi), %%rdx\nmov %%rax, %%r8\n" before \
               "\n.p2align 6\n1:\n.irp r,0,1,2,3\n" each_vector "\n.endr\n" \
               ".irp p,rdi,rax,rdx\nadd $4*" bytes ", %%\\p\n.endr\ncmp %%r8, %%rdi\njne 1b\n" after \
               : "+D"(array) : "S"(size) : CLOBBERS); }
#define AVX_TRIAD(v, bytes) STREAM("vxorpd %%xmm4, %%xmm4, %%xmm4", \
  "vmulpd \\r*" bytes "(%%rdx), %%" v "4, %%" v "\\r\nvaddpd \\r*" bytes "(%%rax), %%" v "\\r, %%" v "\\r\n" \
  "vmovupd %%" v "\\r, \\r*" bytes "(%%rdi)", bytes, "vzeroupper")
#define AVX_READ(v, bytes) STREAM("", "vmovupd \\r*" bytes "(%%rdi), %%" v "\\r", bytes, "vzeroupper")

namespace loopglass::machine {
namespace {

void add(HostKernels& kernels, std::initializer_list<Probe> probes) {
  kernels.probes.insert(kernels.probes.end(), probes);
}

HostKernels sse2_kernels() {
  HostKernels kernels{
      // A register, since some cores add small constants while they rename.
      .clock = INTEGER(CHAINED("add %%r8, %%rax")),
      .peak = KERNEL(".irp r,0,1,2,3,4,5,6,7,8,9,10,11,14\nmovupd (%%rdi), %%xmm\\r\n.endr",
                     ".rept 4\n.irp r,0,1,2,3,4,5\nmulpd %%xmm14, %%xmm\\r\n.endr\n"
                     ".irp r,6,7,8,9,10,11\naddpd %%xmm14, %%xmm\\r\n.endr\n.endr", ""),
      .peak_flops = 2,
      .triad = STREAM("xorpd %%xmm4, %%xmm4", "movapd \\r*16(%%rdx), %%xmm\\r\nmulpd %%xmm4, %%xmm\\r\n"
                      "addpd \\r*16(%%rax), %%xmm\\r\nmovapd %%xmm\\r, \\r*16(%%rdi)", "16", ""),
      .read = STREAM("", "movapd \\r*16(%%rdi), %%xmm\\r", "16", "")};
  add(kernels, {
      {{Kind::issue}, nullptr, INTEGER(".rept 16\nxor %%edx, %%edx\nxorps %%xmm0, %%xmm0\nmov %%r8, %%r10\n.endr")},
      {{Kind::integer_alu}, nullptr, INTEGER(ON_INTEGERS("add %%rax, %%r\\r"))},
      {{Kind::integer_multiply}, INTEGER(CHAINED("imul %%r8, %%rax")), INTEGER(ON_INTEGERS("imul %%rax, %%r\\r"))},
      {{Kind::divide_i32}, nullptr, INTEGER(CHAINED("mov $12345, %%eax\nxor %%edx, %%edx\nidiv %%r8d"))},
      {{Kind::divide_i64}, nullptr, INTEGER(CHAINED("mov $12345, %%eax\nxor %%edx, %%edx\nidiv %%r8"))},
      {{Kind::integer_load}, INTEGER(CHAINED("mov (%%r9), %%r9")), INTEGER(ON_INTEGERS("mov 8*\\r(%%rdi), %%r\\r"))},
      {{Kind::integer_store}, nullptr, INTEGER(ON_INTEGERS("mov %%rax, 128+8*\\r(%%rdi)"))},
      {{Kind::stack_forwarding},
       // In a loop, as real code has it: a core can rename only so many different stores.
       INTEGER("mov $48, %%edx\n2:\nmov %%rax, 192(%%rdi)\nmov 192(%%rdi), %%rax\nadd %%r8, %%rax\nadd %%r8, %%rax\n"
               "dec %%edx\njnz 2b"), nullptr, 2}});
  return kernels;
}

void use_avx(HostKernels& kernels) {
  kernels.peak = VECTOR("ymm", ".rept 4\n.irp r,0,1,2,3,4,5\n" THREE("vmulpd", "ymm", "14", "\\r") "\n.endr\n"
                               ".irp r,6,7,8,9,10,11\n" THREE("vaddpd", "ymm", "14", "\\r") "\n.endr\n.endr");
  kernels.peak_flops = 4;
  kernels.triad = AVX_TRIAD("ymm", "32");
  kernels.read = AVX_READ("ymm", "32");
}

void use_avx2(HostKernels& kernels) {
  kernels.peak = VECTOR("ymm", ON_VECTORS(THREE("vfmadd231pd", "ymm", "14", "15")));
  kernels.peak_flops = 8;
  add(kernels, FP_PROBES(64, "xmm", "s", "vmovsd", "%%xmm15, "));
  add(kernels, FP_PROBES(128, "xmm", "p", "vmovupd", ""));
  add(kernels, FP_PROBES(256, "ymm", "p", "vmovupd", ""));
  add(kernels, PACKED_PROBES(128, "xmm", "xmm", "vpcmpeqd %%xmm14, %%xmm14, %%xmm12", "%%xmm12, ", ""));
  add(kernels, PACKED_PROBES(256, "ymm", "xmm", "vpcmpeqd %%ymm14, %%ymm14, %%ymm12", "%%ymm12, ", ""));
}

void use_avx512(HostKernels& kernels) {
  kernels.peak = VECTOR("zmm", ON_VECTORS(THREE("vfmadd231pd", "zmm", "14", "15")));
  kernels.peak_flops = 16;
  kernels.triad = AVX_TRIAD("zmm", "64");
  kernels.read = AVX_READ("zmm", "64");
  add(kernels, FP_PROBES(512, "zmm", "p", "vmovupd", ""));
  add(kernels, PACKED_PROBES(512, "zmm", "ymm", "kxnorw %%k0, %%k0, %%k1", "", "%{%%k1%}"));
}

}  // namespace
// clang-format on

HostKernels host_kernels() {
  HostKernels kernels = sse2_kernels();
  if (__builtin_cpu_supports("avx")) use_avx(kernels);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) use_avx2(kernels);
  if (__builtin_cpu_supports("avx512f")) use_avx512(kernels);
  return kernels;
}

}  // namespace loopglass::machine

#endif
