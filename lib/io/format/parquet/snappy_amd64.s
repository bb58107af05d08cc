//go:build !purego

#include "textflag.h"

// func unsnappyShort(dst, src []byte, in, out int) (newIn, newOut int)
TEXT ·unsnappyShort(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), R8
	MOVQ src_base+24(FP), R9
	MOVQ in+48(FP), SI
	MOVQ out+56(FP), DI
	ADDQ R9, SI
	ADDQ R8, DI
	MOVQ dst_len+8(FP), R10
	MOVQ src_len+32(FP), R11
	LEAQ -72(R8)(R10*1), R10
	LEAQ -72(R9)(R11*1), R11
	LEAQ ·snappyTable(SB), R12
	CMPQ SI, R11
	JGT  done
	MOVBLZX (SI), AX

loop:
	CMPQ DI, R10
	JGT  done

	// BX is the length, and CX the offset, which is 0 for a literal.
	MOVWLZX (R12)(AX*8), BX
	MOVL    1(SI), CX
	ANDL    4(R12)(AX*8), CX
	MOVWLZX 2(R12)(AX*8), DX
	ADDQ    DX, CX

	// R13 is where the bytes come from, and DX how far the next tag is past the byte after this one.
	MOVQ    DI, R13
	SUBQ    CX, R13
	CMPQ    R13, R8
	JLT     done
	LEAQ    1(SI), R14
	MOVL    AX, DX
	SHRL    $2, AX
	INCL    AX
	ANDL    $3, DX
	CMOVQEQ R14, R13
	CMOVQEQ BX, CX
	CMOVQEQ AX, DX
	CMPQ    CX, BX
	JLO     long
	CMPQ    BX, $16
	JHI     long
	MOVOU   (R13), X0
	MOVOU   X0, (DI)

next:
	MOVBLZX (R14)(DX*1), AX
	ADDQ    BX, DI
	LEAQ    (R14)(DX*1), SI
	CMPQ    SI, R11
	JLE     loop
	JMP     done

long:
	// The element is longer than one move, or overlaps itself.
	CMPQ  BX, $64
	JHI   done
	TESTQ CX, CX
	JEQ   done
	XORL  AX, AX
	CMPQ  CX, $8
	JLO   bytes

words:
	MOVQ (R13)(AX*1), CX
	MOVQ CX, (DI)(AX*1)
	ADDQ $8, AX
	CMPQ AX, BX
	JLO  words
	JMP  next

bytes:
	MOVBLZX (R13)(AX*1), CX
	MOVB    CX, (DI)(AX*1)
	INCQ    AX
	CMPQ    AX, BX
	JLO     bytes
	JMP     next

done:
	SUBQ R9, SI
	SUBQ R8, DI
	MOVQ SI, newIn+64(FP)
	MOVQ DI, newOut+72(FP)
	RET
