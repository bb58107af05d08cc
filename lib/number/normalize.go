package number

// Normalize writes a number as sign * 0.digits * 10^exponent, with no zero at either end of the digits.
func Normalize(s string) (sign int, exponent float64, digits string) { return normalize(s) }
