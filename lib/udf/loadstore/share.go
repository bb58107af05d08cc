package loadstore

import (
	"fmt"
	"strconv"
	"strings"
)

// ShareVariable names the environment variable that gives a cluster's task its Share.
const ShareVariable = "PIG_LOAD_SHARE"

// Share is one of Count runs of a loader's splits, numbered from 0. The zero Share is all of them.
type Share struct{ Index, Count int }

func (s Share) String() string { return strconv.Itoa(s.Index) + "/" + strconv.Itoa(s.Count) }

// ParseShare reads what String wrote. Empty text is the zero Share.
func ParseShare(text string) (Share, error) {
	if text == "" {
		return Share{}, nil
	}
	first, second, _ := strings.Cut(text, "/")
	index, badIndex := strconv.Atoi(first)
	count, badCount := strconv.Atoi(second)
	if badIndex != nil || badCount != nil || index < 0 || index >= count {
		return Share{}, fmt.Errorf("%s is %q, but must be like 0/4", ShareVariable, text)
	}
	return Share{index, count}, nil
}
