package syntax

// Conjuncts returns the terms that AND joins in a condition, or the condition itself.
func Conjuncts(x Expr) (terms []Expr) {
	and, ok := x.(*Logical)
	if !ok || and.Op != And {
		return []Expr{x}
	}
	for _, term := range and.Terms {
		terms = append(terms, Conjuncts(term)...)
	}
	return terms
}
