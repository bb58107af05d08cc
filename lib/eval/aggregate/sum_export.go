package aggregate

import "pigpipe/lib/engine/value"

// Export appends the sum's state, for a temporary file of this process.
func (s *Sum) Export(dst []byte) []byte {
	small, big := *s, value.Value{}
	if s.big != nil {
		small.big, big = nil, value.BigDecimal(s.big)
	}
	return value.Pack(put(dst, &small), big)
}

// ImportSum returns the sum that Export wrote.
func ImportSum(state string) Sum {
	s := take[Sum](&state)
	if big, _ := value.Unpack(nil, state); !big.IsNull() {
		s.big = big.Decimal()
	}
	return s
}
