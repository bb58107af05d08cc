//go:build stress

package test

import (
	"fmt"
	"testing"
)

// addressRow has an address of its own, and its network of 28 bits.
func addressRow(dst []byte, i int) []byte {
	n := uint32(i) * 0x9e3779b1
	return fmt.Appendf(dst, "%d.%d.%d.%d\t%[1]d.%[2]d.%[3]d.%[4]d/28\n", n>>24, n>>16&255, n>>8&255, n&255)
}

// TestStressWindows runs the windows and the joins by time, network and difference on ten million keys and on a hot one.
func TestStressWindows(t *testing.T) {
	m := newMeter(t)
	m.generate("keys", 10_000_000, narrowRow)
	m.generate("hot", 1_000_000, wideRow)
	m.generate("addresses", 2_000_000, addressRow)
	for _, job := range []struct{ name, line string }{
		{"running", `pigforeach --by '$1' 'PREV($3), RUNNING_SUM($3), MOVING_AVG($3, 5)' keys`},
		{"running-hot", `cat hot | pigforeach --by '$2' 'FILL($4), MOVING_AVG($3, 100000), SESSION($0, 1)'`},
		{"next", `pigforeach --by '$1' '*, NEXT($4)' hot`},
		{"total", `cat keys | pigforeach --by '$1' '$3 - AVG($3)'`},
		{"total-hot", `pigforeach --by '$2' 'MEDIAN($3), COUNT_DISTINCT($1), MAX($4)' hot`},
		{"limit", `piglimit 1 --by '$1' keys`},
		{"asof", `pigjoin --full --by '$1' --asof '$3' hot keys`},
		{"asof-hot", `pigjoin --by '$2' --asof '$3' hot hot`},
		{"cidr", `pigjoin --cidr --by '$0' --by '$1' addresses addresses`},
		{"diff", `pigjoin --diff --by '$1' --where '$3 != 1' --where '$3 != 2' keys keys`},
		{"diff-hot", `pigjoin --diff --map '$2' --where '$0 > 500000' --where '$0 >= 0' hot hot`},
	} {
		t.Run(job.name, func(t *testing.T) {
			const budget = 32
			var inMemory, spilled answer
			m.measure(t, "export PIG_MEMORY=8G PIG_THREADS=1; "+job.line, &inMemory)
			peak := m.measure(t, fmt.Sprintf("export PIG_MEMORY=%dM PIG_THREADS=8; %s", budget, job.line), &spilled)
			within(t, job.name, peak, (budget*5/4+48)*mebibyte)
			if inMemory != spilled || spilled.rows == 0 {
				t.Errorf("the answers differ: %+v and %+v", inMemory, spilled)
			}
		})
	}
}
