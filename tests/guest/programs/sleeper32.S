/* SPDX-License-Identifier: GPL-2.0 */
/* A 32-bit x86 program, with no libc, that sleeps 100 us 5,000 times through the vDSO's entry. */
#define AT_SYSINFO 32
#define NR_EXIT 1
#define NR_NANOSLEEP 162

	.globl _start
_start:
	pop %eax
	lea 4(%esp, %eax, 4), %esp	/* past the arguments */
.Lenvironment:
	pop %eax
	test %eax, %eax
	jnz .Lenvironment
.Lauxiliary:
	pop %eax
	pop %esi
	cmp $AT_SYSINFO, %eax
	jne .Lauxiliary

	mov $5000, %edi
.Lsleep:
	mov $NR_NANOSLEEP, %eax
	mov $period, %ebx
	xor %ecx, %ecx
	call *%esi
	dec %edi
	jnz .Lsleep

	mov $NR_EXIT, %eax
	xor %ebx, %ebx
	call *%esi

	.section .rodata
period:
	.long 0, 100000

	.section .note.GNU-stack, "", @progbits
