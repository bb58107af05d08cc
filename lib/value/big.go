package value

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"pigpipe/lib/number"
	"pigpipe/lib/schema"
)

// minQuotientScale is the fewest decimal places that Pig gives a bigdecimal quotient.
const minQuotientScale = 6

// BigArithmetic applies one of + - * / % to two bigintegers or two bigdecimals, with Java's scales.
// Division by zero gives null.
func BigArithmetic(op byte, a, b Value) (Value, error) {
	if (op == '/' || op == '%') && !isNonzero(b) {
		return Value{}, nil
	}
	if a.Kind == schema.BigInteger {
		return integerArithmetic(op, a.BigInt(), b.BigInt())
	}
	x, y, result := a.Decimal(), b.Decimal(), new(apd.Decimal)
	var err error
	switch op {
	case '+':
		_, err = apd.BaseContext.Add(result, x, y)
	case '-':
		_, err = apd.BaseContext.Sub(result, x, y)
	case '*':
		_, err = apd.BaseContext.Mul(result, x, y)
	case '/':
		result = divideDecimals(x, y)
	default:
		return Value{}, errors.New("a bigdecimal has no remainder")
	}
	if err != nil {
		return Value{}, fmt.Errorf("bigdecimal overflow: %w", err)
	}
	return decimal(result), nil
}

func integerArithmetic(op byte, x, y *big.Int) (Value, error) {
	result := new(big.Int)
	switch op {
	case '+':
		result.Add(x, y)
	case '-':
		result.Sub(x, y)
	case '*':
		result.Mul(x, y)
	case '/':
		result.Quo(x, y)
	default:
		if y.Sign() < 0 {
			return Value{}, errors.New("the modulus of a biginteger must be positive")
		}
		result.Mod(x, y)
	}
	return BigInteger(result), nil
}

// divideDecimals rounds x / y half up, at the scale that Pig chooses.
func divideDecimals(x, y *apd.Decimal) *apd.Decimal {
	scale := max(minQuotientScale, y.NumDigits()+1-int64(x.Exponent))
	dividend, divisor := x.Coeff.MathBigInt(), y.Coeff.MathBigInt()
	if shift := scale + int64(x.Exponent) - int64(y.Exponent); shift >= 0 {
		dividend.Mul(dividend, powerOfTen(shift))
	} else {
		divisor.Mul(divisor, powerOfTen(-shift))
	}
	dividend.Add(dividend, new(big.Int).Rsh(divisor, 1))
	quotient := &apd.Decimal{Exponent: int32(-scale), Negative: x.Negative != y.Negative}
	quotient.Coeff.SetMathBigInt(dividend.Quo(dividend, divisor))
	return quotient
}

func powerOfTen(n int64) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(n), nil) }

// decimal boxes a new result. Java has no negative zero.
func decimal(d *apd.Decimal) Value {
	d.Negative = d.Negative && !d.IsZero()
	return BigDecimal(d)
}

func parseBigInteger(s string) (Value, bool) {
	n, ok := new(big.Int).SetString(s, 10)
	return orNull(BigInteger(n), ok)
}

func parseBigDecimal(s string) (Value, bool) {
	if _, _, class := number.ParseAuto(s); class == number.None {
		return Value{}, false
	}
	d, _, err := apd.NewFromString(s)
	if err != nil {
		return Value{}, false
	}
	return decimal(d), true
}

// wholePart cuts the fraction off d.
func wholePart(d *apd.Decimal) *big.Int {
	n := d.Coeff.MathBigInt()
	if d.Exponent >= 0 {
		n.Mul(n, powerOfTen(int64(d.Exponent)))
	} else {
		n.Quo(n, powerOfTen(-int64(d.Exponent)))
	}
	if d.Negative {
		n.Neg(n)
	}
	return n
}

// lowBits returns the last 64 bits of n, as Java's longValue does.
func lowBits(n *big.Int) int64 {
	return int64(new(big.Int).And(n, new(big.Int).SetUint64(1<<64-1)).Uint64())
}

// appendDecimal appends d as Java's BigDecimal.toString does.
func appendDecimal(dst []byte, d *apd.Decimal) []byte {
	if d.Sign() < 0 {
		dst = append(dst, '-')
	}
	digits := d.Coeff.String()
	point := len(digits) + int(d.Exponent)
	switch {
	case d.Exponent == 0:
		return append(dst, digits...)
	case d.Exponent < 0 && point > 0:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	case d.Exponent < 0 && point > -6:
		return append(append(dst, "0.00000"[:2-point]...), digits...)
	}
	return fmt.Appendf(dst, "%sE%+d", strings.TrimSuffix(digits[:1]+"."+digits[1:], "."), point-1)
}
