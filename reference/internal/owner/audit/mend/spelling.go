package mend

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// fold keeps a word's letters and digits, in lower case.
func fold(word string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, word)
}

// resembles reports whether two folded words differ by at most so many letters, or by a swap of two.
func resembles(typed, right string, letters int) bool {
	if typed == "" || typed[0] != right[0] || len(typed) > len(right)+letters || len(typed) < len(right)-letters {
		return false
	}
	distance := levenshtein.ComputeDistance(typed, right)
	return distance <= letters || distance == 2 && slices.Equal(sortedLetters(typed), sortedLetters(right))
}

func sortedLetters(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
