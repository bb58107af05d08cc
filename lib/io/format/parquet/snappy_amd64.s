//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// STEPS turns each byte of the register tags into the distance to the next tag, were it one.
#define STEPS(tags) \
	VPAND     Y12, tags, Y2;    \
	VPSRLW    $2, tags, tags;   \
	VPAND     Y13, tags, tags;  \
	VPCMPEQB  Y15, Y2, Y3;      \
	VPAND     Y3, tags, tags;   \
	VPSHUFB   Y2, Y14, Y2;      \
	VPADDB    Y2, tags, tags

// func findPairSteps(steps *[snappyWindow]byte, src []byte)
TEXT ·findPairSteps(SB), NOSPLIT, $0-32
	MOVQ steps+0(FP), DI
	MOVQ src_base+8(FP), SI
	MOVQ src_len+16(FP), CX
	MOVL $0x03030303, AX
	VMOVD AX, X12
	VPBROADCASTD X12, Y12
	MOVL $0x3f3f3f3f, AX
	VMOVD AX, X13
	VPBROADCASTD X13, Y13

	// The steps of a literal of one byte, and of the three kinds of copy.
	MOVL $0x05030202, AX
	VMOVD AX, X14
	VPBROADCASTD X14, Y14
	VPXOR Y15, Y15, Y15

	// A shuffle gives 0 for an index from 0x80 on, so that of these two only one finds the next tag's step.
	MOVL $0x70707070, AX
	VMOVD AX, X10
	VPBROADCASTD X10, Y10
	MOVL $0xf0f0f0f0, AX
	VMOVD AX, X11
	VPBROADCASTD X11, Y11
	VBROADCASTI128 ·snappyTable+snappyTables_patterns(SB), Y9
	VPADDB Y9, Y10, Y10
	VPADDB Y9, Y11, Y11
	XORL AX, AX

loop:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 16(SI)(AX*1), Y1
	STEPS(Y0)
	STEPS(Y1)
	VPADDB  Y0, Y10, Y2
	VPADDB  Y0, Y11, Y3
	VPSHUFB Y2, Y0, Y2
	VPSHUFB Y3, Y1, Y3
	VPADDB  Y2, Y0, Y0
	VPADDB  Y3, Y0, Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JLT     loop
	VZEROUPPER
	RET

// ELEMENT decodes the element at R14 by one move, or jumps. It leaves the tag in AX, the offset in CX and the source in R13.
#define ELEMENT \
	MOVBLZX (R14), AX;                               \
	MOVL    1(R14), CX;                              \
	ANDL    snappyTables_mask(R12)(AX*4), CX;        \
	ADDL    snappyTables_high(R12)(AX*4), CX;        \
	MOVQ    DI, R13;                                 \
	SUBQ    CX, R13;                                 \
	CMPQ    R13, R8;                                 \
	JLT     done;                                    \
	LEAQ    1(R14), BX;                              \
	TESTB   $3, AX;                                  \
	CMOVQEQ BX, R13;                                 \
	CMPL    CX, snappyTables_leastOffset(R12)(AX*4); \
	JLO     long;                                    \
	VMOVDQU (R13), X0;                               \
	VMOVDQU X0, (DI);                                \
	ADDQ    snappyTables_length(R12)(AX*8), DI

// func unsnappyShort(dst, src []byte, in, out int, steps *byte) (newIn, newOut int)
TEXT ·unsnappyShort(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), R8
	MOVQ src_base+24(FP), R9
	MOVQ in+48(FP), SI
	MOVQ out+56(FP), DI
	ADDQ R9, SI
	ADDQ R8, DI
	MOVQ dst_len+8(FP), R10
	MOVQ src_len+32(FP), R11
	LEAQ -const_snappyMargin(R8)(R10*1), R10
	ADDQ R9, R11
	LEAQ ·snappyTable(SB), R12
	MOVQ steps+64(FP), R15
	SUBQ SI, R15
	JMP  check

	PCALIGN $64

pair:
	MOVBLZX (R15)(SI*1), DX
	ADDQ    DX, SI
	ELEMENT
	ADDQ    snappyTables_step(R12)(AX*8), R14
	ELEMENT

check:
	MOVQ SI, R14
	CMPQ DI, R10
	JGT  done
	CMPQ SI, R11
	JLT  pair

done:
	SUBQ R9, R14
	SUBQ R8, DI
	MOVQ R14, newIn+72(FP)
	MOVQ DI, newOut+80(FP)
	VZEROUPPER
	RET

long:
	// The element is longer than one move, or overlaps itself.
	MOVQ  snappyTables_length(R12)(AX*8), BX
	CMPQ  BX, $64
	JHI   done
	MOVQ  snappyTables_step(R12)(AX*8), SI
	ADDQ  R14, SI
	TESTB $3, AX
	JEQ   moves
	CMPL  CX, $16
	JHS   moves
	SHLL  $6, CX
	JEQ   done
	VBROADCASTI128 (R13), Y0
	VPSHUFB snappyTables_patterns(R12)(CX*1), Y0, Y1
	VPSHUFB (snappyTables_patterns+32)(R12)(CX*1), Y0, Y2
	VMOVDQU Y1, (DI)
	VMOVDQU Y2, 32(DI)
	ADDQ    BX, DI
	JMP     check

moves:
	VMOVDQU (R13), X0
	VMOVDQU X0, (DI)
	VMOVDQU 16(R13), X0
	VMOVDQU X0, 16(DI)
	VMOVDQU 32(R13), X0
	VMOVDQU X0, 32(DI)
	VMOVDQU 48(R13), X0
	VMOVDQU X0, 48(DI)
	ADDQ    BX, DI
	JMP     check
