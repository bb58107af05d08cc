//go:build !purego

#include "textflag.h"

// MATCHES sets a bit of AX for each of the 32 places from DI on.
#define MATCHES \
	VPCMPEQB  (SI)(DI*1), Y0, Y4 \
	VPCMPEQB  (R8)(DI*1), Y1, Y5 \
	VPCMPEQB  (R9)(DI*1), Y2, Y6 \
	VPCMPEQB  (R10)(DI*1), Y3, Y7 \
	VPAND     Y5, Y4, Y4 \
	VPAND     Y7, Y6, Y6 \
	VPAND     Y6, Y4, Y4 \
	VPMOVMSKB Y4, AX

// func likelyPlace(text *byte, from, places int, part string) int
TEXT ·likelyPlace(SB), NOSPLIT, $0-48
	MOVQ text+0(FP), SI
	MOVQ from+8(FP), DI
	MOVQ places+16(FP), DX
	MOVQ part_base+24(FP), BX
	MOVQ part_len+32(FP), R8

	// The four bytes are the first, the last, and those a half and a quarter of the way.
	MOVQ         R8, R9
	MOVQ         R8, R10
	DECQ         R8
	SHRQ         $1, R9
	SHRQ         $2, R10
	VPBROADCASTB (BX), Y0
	VPBROADCASTB (BX)(R8*1), Y1
	VPBROADCASTB (BX)(R9*1), Y2
	VPBROADCASTB (BX)(R10*1), Y3
	ADDQ         SI, R8
	ADDQ         SI, R9
	ADDQ         SI, R10
	SUBQ         $32, DX
	JMP          test

loop:
	MATCHES
	TESTL AX, AX
	JNE   found
	ADDQ  $32, DI

test:
	CMPQ DI, DX
	JLT  loop

	// The last 32 places overlap those that have been tested, whose bits are shifted out.
	MOVQ  DI, CX
	SUBQ  DX, CX
	MOVQ  DX, DI
	MATCHES
	SHRQ  CX, AX
	ADDQ  CX, DI
	TESTL AX, AX
	JNE   found
	MOVQ  $-1, DI
	JMP   done

found:
	TZCNTL AX, AX
	ADDQ   AX, DI

done:
	VZEROUPPER
	MOVQ DI, ret+40(FP)
	RET
