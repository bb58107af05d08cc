package number

import "testing"

func TestCommasBetweenThousands(t *testing.T) {
	for text, want := range map[string]float64{"1,200.50": 1200.5, "1,000,000": 1e6, " -12,345,678.9 ": -12345678.9, "+1,000.0": 1000} {
		if _, got, class := ParseAuto(text); class == None || got != want {
			t.Errorf("%q is %v", text, got)
		}
	}
	for _, text := range []string{"1,200", "0,100.5", "1,20,000", "1234,567.8", "1,200.", "1,200,30", ",200,000", "1,200.5,000"} {
		if _, got, class := ParseAuto(text); class != None {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestDisguises(t *testing.T) {
	for want, texts := range map[Disguise][]string{
		Marked: {
			"$5", "-$3.50", "€ 1,200.50", "5 €", "85%", ".5%", "(3.00)", "($1,500.00)", "12.00-", "−$4", "1 200", "1\u00a0200.5", "1'200",
			"1,20,000", "250ms", "12 kg", "USD 5", "5 EUR", "$3M", "100.00 DR",
		},
		Size:         {"12kB", "1.5G", "3 MiB", "1,200 KB"},
		EitherComma:  {"1,200", "-12,345", "$1,200"},
		DecimalComma: {"1,5", "0,125", "1.234,56", "1 234,5 €", "1.000.000", "1234,567"},
		NoDisguise: {
			"", "-", "NA", "1st", "0x10", "5d", "5f", "web1", "node-7", "10.0.0.1", "192.168.100.100", "1.2.3", "2024-03-04", "09:30", "3/4",
			"1,2,3", "5k race", "--5", "555 0100", "12", "1.5", ",5", "5,",
		},
	} {
		for _, text := range texts {
			if got := DisguiseOf(text); got != want {
				t.Errorf("%q has disguise %d, want %d", text, got, want)
			}
		}
	}
}
