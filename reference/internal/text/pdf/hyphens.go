package pdf

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// doubtfulHyphen is PDFium's mark for a hyphen at a line's end, in place of both.
const doubtfulHyphen = '\ufffe'

// settleHyphens drops the hyphens that only split a word, as in "tea-pot", and keeps those that belong to it,
// as in "COVID-19". Where the letters cannot tell, the document's spelling elsewhere does.
func settleHyphens(text []byte) []byte {
	pieces := bytes.Split(text, []byte(string(doubtfulHyphen)))
	if len(pieces) == 1 {
		return text
	}
	splits, spelled := make([]split, len(pieces)-1), map[string]bool{}
	for i := range splits {
		left, right := pieces[i], pieces[i+1]
		splits[i] = split{string(left[len(bytes.TrimRightFunc(left, inWord)):]), string(right[:len(right)-len(bytes.TrimLeftFunc(right, inWord))])}
		for _, spelling := range splits[i].spellings() {
			spelled[spelling] = false
		}
	}
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) && r != doubtfulHyphen }) {
		if _, wanted := spelled[string(bytes.ToLower(word))]; wanted {
			spelled[string(bytes.ToLower(word))] = true
		}
	}
	settled := make([]byte, 0, len(text))
	for i, piece := range pieces {
		if settled = append(settled, piece...); i < len(splits) && splits[i].hasHyphen(spelled) {
			settled = append(settled, '-')
		}
	}
	return settled
}

func inWord(r rune) bool { return isValue(r) || r == '-' }

// A split is the two halves of a word.
type split struct{ left, right string }

// spellings gives the word joined, the word with its hyphen, and each half, in lower case.
func (s split) spellings() [4]string {
	left, right := strings.ToLower(s.left), strings.ToLower(s.right)
	return [...]string{left + right, left + "-" + right, left, right}
}

func (s split) hasHyphen(spelled map[string]bool) bool {
	last, _ := utf8.DecodeLastRuneInString(s.left)
	first, _ := utf8.DecodeRuneInString(s.right)
	switch as := s.spellings(); {
	case !unicode.IsLetter(last) || !unicode.IsLetter(first):
		return true
	case spelled[as[0]] != spelled[as[1]]:
		return spelled[as[1]]
	case spelled[as[1]], unicode.IsUpper(first) != unicode.IsUpper(last), utf8.RuneCountInString(s.left) == 1, strings.Contains(s.left+s.right, "-"):
		return true // both spellings, or "non-English", "e-mail", "state-of-the-art"
	default:
		return spelled[as[2]] && spelled[as[3]] && min(len(s.left), len(s.right)) > len("the") || compoundStarts[as[2]]
	}
}

// compoundStarts are English words that are followed by a hyphen far more often than they begin a word.
var compoundStarts = map[string]bool{"well": true, "self": true, "half": true, "ill": true}
