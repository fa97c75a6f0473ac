import assert from "node:assert/strict";
import { test } from "node:test";
import { align, instructionShape } from "../src/code/alignment";
import { count } from "../src/core/format";

test("changed lines stand opposite each other, and added ones opposite nothing", () => {
  const rows = align(["a", "b", "c"], ["a", "x", "y", "c", "d"], String);
  assert.deepEqual(
    rows.map(({ before = " ", after = " ", differs }) => before + (differs ? "!" : "=") + after),
    ["a=a", "b!x", " !y", "c=c", " !d"],
  );
});

test("instructions differ by their operations and kinds of register, not by what a rebuild moves", () => {
  const areSame = (a: string, b: string) => instructionShape(a) === instructionShape(b);
  assert(areSame("addsd 0x18(%rax,%r9,8), %xmm0", "addsd -0x8(%rdi,%rcx,8), %xmm12"));
  assert(areSame("jne 0x1140", "jne 0x11a8"));
  assert(areSame("ldr q0, [x1, x3]", "ldr q17, [x2, x10]"));
  assert(!areSame("vaddpd %xmm1, %xmm2, %xmm0", "vaddpd %ymm1, %ymm2, %ymm0"));
  assert(!areSame("addq $0x4, %rax", "addq $0x10, %rax"));
  assert(!areSame("addsd %xmm1, %xmm0", "addsd (%rax), %xmm0"));
  assert(!areSame("fadd v0.2d, v1.2d, v2.2d", "fadd v0.4s, v1.4s, v2.4s"));
});

test("a count of any size has few digits", () => {
  assert.equal(count(2 ** 100), "1.3e30");
});
