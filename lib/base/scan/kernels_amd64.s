//go:build !purego

#include "textflag.h"

#define LOAD_CLASSES(r0, r1, r2, r3, r4, r5) \
	VPBROADCASTB 0(AX), r0; VPBROADCASTB 1(AX), r1; \
	VPBROADCASTB 2(AX), r2; VPBROADCASTB 3(AX), r3; \
	VPBROADCASTB 4(AX), r4; VPBROADCASTB 5(AX), r5

// func classifyAVX512(data *byte, chunks int, classes *Classes, first, second *uint64) bool
TEXT ·classifyAVX512(SB), NOSPLIT, $0-41
	MOVQ data+0(FP), SI
	MOVQ chunks+8(FP), CX
	MOVQ classes+16(FP), AX
	MOVQ first+24(FP), R8
	MOVQ second+32(FP), R9
	LOAD_CLASSES(Z0, Z1, Z2, Z3, Z4, Z5)
	VPTERNLOGD $0xff, Z7, Z7, Z7 // a byte of Z7 falls to 0 where a watched byte is met
	XORQ DX, DX

loop:
	VMOVDQU64 (SI), Z6
	VPCMPEQB Z6, Z0, K1
	VPCMPEQB Z6, Z1, K2
	KORQ K1, K2, K1
	KMOVQ K1, (R8)(DX*8)
	VPCMPEQB Z6, Z2, K3
	VPCMPEQB Z6, Z3, K4
	KORQ K3, K4, K3
	KMOVQ K3, (R9)(DX*8)
	VPXORQ Z6, Z4, Z8
	VPXORQ Z6, Z5, Z9
	VPMINUB Z8, Z9, Z8
	VPMINUB Z8, Z7, Z7
	ADDQ $64, SI
	INCQ DX
	CMPQ DX, CX
	JB   loop

	VPTESTNMB Z7, Z7, K1
	KORTESTQ K1, K1
	SETNE ret+40(FP)
	VZEROUPPER
	RET

// MATCH sets the bytes of out at which in equals a or b.
#define MATCH(in, a, b, out) \
	VPCMPEQB in, a, out; VPCMPEQB in, b, Y10; VPOR Y10, out, out

#define MASK(a, b, dst) \
	MATCH(Y6, a, b, Y8); MATCH(Y7, a, b, Y9); \
	VPMOVMSKB Y8, AX; VPMOVMSKB Y9, BX; \
	MOVL AX, (dst)(DX*8); MOVL BX, 4(dst)(DX*8)

// func classifyAVX2(data *byte, chunks int, classes *Classes, first, second *uint64) bool
TEXT ·classifyAVX2(SB), NOSPLIT, $0-41
	MOVQ data+0(FP), SI
	MOVQ chunks+8(FP), CX
	MOVQ classes+16(FP), AX
	MOVQ first+24(FP), R8
	MOVQ second+32(FP), R9
	LOAD_CLASSES(Y0, Y1, Y2, Y3, Y4, Y5)
	VPXOR Y11, Y11, Y11
	XORQ DX, DX

loop:
	VMOVDQU (SI), Y6
	VMOVDQU 32(SI), Y7
	MASK(Y0, Y1, R8)
	MASK(Y2, Y3, R9)
	MATCH(Y6, Y4, Y5, Y8)
	MATCH(Y7, Y4, Y5, Y9)
	VPOR Y8, Y9, Y8
	VPOR Y8, Y11, Y11
	ADDQ $64, SI
	INCQ DX
	CMPQ DX, CX
	JB   loop

	VPTEST Y11, Y11
	SETNE ret+40(FP)
	VZEROUPPER
	RET

// func countPOPCNT(masks *uint64, n int) int
TEXT ·countPOPCNT(SB), NOSPLIT, $0-24
	MOVQ masks+0(FP), SI
	MOVQ n+8(FP), CX
	XORQ AX, AX

loop:
	POPCNTQ -8(SI)(CX*8), BX
	ADDQ BX, AX
	DECQ CX
	JNZ  loop
	MOVQ AX, ret+16(FP)
	RET

// Both locate kernels keep: SI marks, R8 row ends, CX chunks left, DI offsets, R9 rows,
// R10 the number of marks so far, AX this chunk's marks, BX its row ends.
// They write more entries than there may be and then advance by the true count, so as not to branch on it.

#define ROW(at) \
	BLSMSKQ BX, DX; ANDQ AX, DX; POPCNTQ DX, DX; ADDQ R10, DX; MOVL DX, at(R12); BLSRQ BX, BX

#define ROWS \
	MOVQ (SI), AX; MOVQ (R8), BX; \
	MOVQ R9, R12; POPCNTQ BX, DX; LEAQ (R9)(DX*4), R9; \
	ROW(0); ROW(4); JZ offsets; \
moreRows: \
	ROW(8); ROW(12); ROW(16); ROW(20); LEAQ 16(R12), R12; JNZ moreRows; \
offsets: \
	LEAQ (DI)(R10*4), R12; POPCNTQ AX, R13; ADDQ R13, R10

#define NEXT_CHUNK \
	ADDQ $8, SI; ADDQ $8, R8; DECQ CX; JNZ loop

DATA ascending<>+0(SB)/8, $0x0706050403020100
DATA ascending<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA ascending<>+16(SB)/8, $0x1716151413121110
DATA ascending<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA ascending<>+32(SB)/8, $0x2726252423222120
DATA ascending<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA ascending<>+48(SB)/8, $0x3736353433323130
DATA ascending<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL ascending<>(SB), RODATA|NOPTR, $64

#define WIDEN(bytes, at) \
	VPMOVZXBD bytes, Z4; VPADDD Z1, Z4, Z4; VMOVDQU32 Z4, at(R12)

// func locateAVX512(marks, rowEnds *uint64, n int, offsets, rows *int32)
TEXT ·locateAVX512(SB), NOSPLIT, $0-40
	MOVQ marks+0(FP), SI
	MOVQ rowEnds+8(FP), R8
	MOVQ n+16(FP), CX
	MOVQ offsets+24(FP), DI
	MOVQ rows+32(FP), R9
	XORQ R10, R10
	VMOVDQU64 ascending<>(SB), Z0
	VPXORQ Z1, Z1, Z1 // the chunk's offset in every lane
	MOVL $64, AX
	VPBROADCASTD AX, Z2

loop:
	ROWS
	KMOVQ AX, K1
	VMOVDQA64 Z0, Z3 // merging into a fresh copy avoids the false dependency of the zeroing form on AMD
	VPCOMPRESSB Z0, K1, Z3
	WIDEN(X3, 0)
	CMPQ R13, $16
	JBE  next
	VEXTRACTI32X4 $1, Z3, X5
	WIDEN(X5, 64)
	VEXTRACTI32X4 $2, Z3, X5
	WIDEN(X5, 128)
	VEXTRACTI32X4 $3, Z3, X5
	WIDEN(X5, 192)

next:
	VPADDD Z2, Z1, Z1
	NEXT_CHUNK
	VZEROUPPER
	RET

#define OFFSET(at) \
	TZCNTQ AX, DX; ADDL R11, DX; MOVL DX, at(R12); BLSRQ AX, AX

// func locateBMI(marks, rowEnds *uint64, n int, offsets, rows *int32)
TEXT ·locateBMI(SB), NOSPLIT, $0-40
	MOVQ marks+0(FP), SI
	MOVQ rowEnds+8(FP), R8
	MOVQ n+16(FP), CX
	MOVQ offsets+24(FP), DI
	MOVQ rows+32(FP), R9
	XORQ R10, R10
	XORQ R11, R11 // the chunk's offset

loop:
	ROWS
	OFFSET(0); OFFSET(4); OFFSET(8); OFFSET(12); OFFSET(16); OFFSET(20); OFFSET(24); OFFSET(28); OFFSET(32)
	JZ next

moreOffsets:
	OFFSET(36); OFFSET(40); OFFSET(44); OFFSET(48); OFFSET(52); OFFSET(56); OFFSET(60); OFFSET(64)
	LEAQ 32(R12), R12
	JNZ moreOffsets

next:
	ADDQ $64, R11
	NEXT_CHUNK
	RET

// func joinRowsAVX2(dst *byte, columns *[]string, width, rows int, delimiter byte)
// A cell is copied 64 bytes at a time, past its end, unless that could run into the next page.
TEXT ·joinRowsAVX2(SB), NOSPLIT, $0-33
	MOVQ dst+0(FP), DI
	MOVQ columns+8(FP), R8
	MOVQ width+16(FP), R9
	LEAQ (R9)(R9*2), R9
	LEAQ (R8)(R9*8), R9 // the end of the columns
	MOVQ rows+24(FP), R10
	SHLQ $4, R10
	MOVBLZX delimiter+32(FP), DX
	XORQ R11, R11 // the row's offset in a column

row:
	MOVQ R8, R12

cell:
	MOVQ (R12), AX
	MOVQ (AX)(R11*1), SI
	MOVQ 8(AX)(R11*1), CX
	TESTQ CX, CX
	JZ   copied
	LEAQ -1(SI)(CX*1), AX
	ANDL $4095, AX
	CMPL AX, $(4096-64)
	JAE  exact
	XORL AX, AX

copy:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ $64, AX
	CMPQ AX, CX
	JB   copy
	ADDQ CX, DI

copied:
	MOVB DX, (DI)
	INCQ DI
	ADDQ $24, R12
	CMPQ R12, R9
	JB   cell
	MOVB $10, -1(DI)
	ADDQ $16, R11
	CMPQ R11, R10
	JB   row
	VZEROUPPER
	RET

exact:
	REP; MOVSB
	JMP copied

// func packShortAVX2(dst *byte, texts *string, ends *int32, n, at int) int
// It also stops at a text so near the end of its page that a whole vector could fault.
TEXT ·packShortAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ texts+8(FP), R8
	MOVQ ends+16(FP), R9
	MOVQ n+24(FP), R10
	MOVQ at+32(FP), DX
	XORL BX, BX

text:
	MOVQ  8(R8), CX
	TESTQ CX, CX
	JZ    copied
	CMPQ  CX, $32
	JA    done
	MOVQ  (R8), SI
	MOVL  SI, AX
	ANDL  $4095, AX
	CMPL  AX, $(4096-32)
	JA    done
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (DI)(DX*1)
	ADDQ  CX, DX

copied:
	MOVL DX, (R9)(BX*4)
	ADDQ $16, R8
	INCQ BX
	CMPQ BX, R10
	JB   text

done:
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET
