#include "textflag.h"

#define SPLAT(b, x, y) MOVL b, AX; VMOVD AX, x; VPBROADCASTB x, y
#define STORE_MASK(y, at) VPMOVMSKB y, AX; MOVL AX, at(DI)

// HALF takes 32 bytes of the text, and fills one half of each of the chunk's four masks.
#define HALF(text, half) \
	VMOVDQU   text(SI), Y0;    \
	VPCMPEQB  Y0, Y8, Y1;      \
	STORE_MASK(Y1, (half+0));  \
	VPCMPEQB  Y0, Y9, Y1;      \
	STORE_MASK(Y1, (half+8));  \
	VPBLENDVB Y1, Y11, Y0, Y1; \
	VMOVDQU   Y1, text(DX);    \
	VPCMPEQB  Y0, Y10, Y1;     \
	STORE_MASK(Y1, (half+16)); \
	VPCMPEQB  Y0, Y11, Y1;     \
	VPCMPEQB  Y0, Y12, Y2;     \
	VPCMPEQB  Y0, Y13, Y3;     \
	VPOR      Y1, Y2, Y2;      \
	VPOR      Y2, Y3, Y3;      \
	STORE_MASK(Y3, (half+24))

// func classifyChunks(chunks []chunk, tabbed []byte, text string, delimiter byte)
TEXT ·classifyChunks(SB), NOSPLIT, $0-65
	MOVQ    chunks_base+0(FP), DI
	MOVQ    chunks_len+8(FP), CX
	MOVQ    tabbed_base+24(FP), DX
	MOVQ    text_base+48(FP), SI
	MOVBLZX delimiter+64(FP), BX
	SPLAT($0x22, X8, Y8)   // quote
	SPLAT(BX, X9, Y9)
	SPLAT($0x0a, X10, Y10) // newline
	SPLAT($0x09, X11, Y11) // tab
	SPLAT($0x5c, X12, Y12) // backslash
	SPLAT($0x0d, X13, Y13) // carriage return
	JMP     test

next:
	HALF(0, 0)
	HALF(32, 4)
	ADDQ $64, SI
	ADDQ $64, DX
	ADDQ $32, DI

test:
	DECQ CX
	JGE  next
	VZEROUPPER
	RET
