// Counted code calls this with any register live and the stack at any alignment. The agent is compiled to
// use only general registers.
	.text
	.globl	loopglass_claim_slab
	.hidden	loopglass_claim_slab
	.type	loopglass_claim_slab, @function
loopglass_claim_slab:
	pushfq
	cld
	.irp	register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
	push	%\register
	.endr
	mov	%rsp, %rbp
	and	$-16, %rsp
	call	loopglass_claim_slab_unguarded
	mov	%rbp, %rsp
	.irp	register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	pop	%\register
	.endr
	popfq
	ret
	.size	loopglass_claim_slab, . - loopglass_claim_slab

	.section .note.GNU-stack, "", @progbits
