package csv

import "golang.org/x/sys/cpu"

func vectorized() bool { return cpu.X86.HasAVX2 }

// classifyChunks fills each chunk from 64 bytes of text, and copies them to tabbed with a tab for each delimiter.
//
//go:noescape
func classifyChunks(chunks []chunk, tabbed []byte, text string, delimiter byte)
