package dataset

// Peek returns the first n bytes, or all if there are fewer. Stream and Random still start with them.
func (in *Input) Peek(n int) ([]byte, error) {
	if _, err := in.Stream(); err != nil {
		return nil, err
	}
	for more := true; more && len(in.file.Ahead()) < n; {
		var err error
		more, err = in.file.More()
		if err != nil {
			return nil, cause(err)
		}
	}
	return in.file.Ahead()[:min(n, len(in.file.Ahead()))], nil
}
