package format

// ClassNames lists Pig's load functions, or its store functions, as a script may call them.
func ClassNames(stores bool) (names []string) {
	for _, f := range formats {
		if f.Class != nil && (stores && f.Class.stores || !stores && f.Class.loads) {
			names = append(names, f.Class.name)
		}
	}
	return names
}
