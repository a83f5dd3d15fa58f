package page

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A term is a part of a formula, as text. Its kind says where it needs parentheses or spaces.
type term struct {
	text string
	kind termKind
}

type termKind int

const (
	symbol     termKind = iota // x, 12, sin
	infix                      // +, =
	sign                       // any other operator, a bracket or a comma
	words                      // prose within a formula
	gap                        // a space
	call                       // √(x), hat(x)
	withScript                 // x^2
	fraction                   // 1/2
	compound                   // any other run of terms
	prescripts                 // the marker of that name
)

const infixSigns = "+-−±∓×÷=≠<>≤≥≈≡∼≅∝→←↔⇒⇐⇔⟹⟺↦∈∉⊂⊃⊆⊇∪∩∧∨"

var accents = map[string]string{
	"¯": "bar", "‾": "bar", "―": "bar", "_": "bar", "ˉ": "bar", "^": "hat", "ˆ": "hat",
	"→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot", "~": "tilde", "˜": "tilde",
}

func operatorTerm(text string) term {
	switch first, size := utf8.DecodeRuneInString(text); {
	case text == "\u2061", text == "\u2062": // function application and multiplication, which are not shown
		return term{}
	case text == "\u2063":
		return term{text: ",", kind: sign}
	case text == "\u2064":
		return term{text: " ", kind: gap}
	case size == len(text) && strings.ContainsRune(infixSigns, first):
		return term{text: text, kind: infix}
	case unicode.IsLetter(first):
		return term{text: text}
	}
	return term{text: text, kind: sign}
}

// grouped gives t so that it reads as one operand.
func (t term) grouped() string {
	if t.kind == call || t.kind <= sign && !strings.Contains(t.text, " ") || isBracketed(t.text) || isNumber(t.text) {
		return t.text
	}
	return "(" + t.text + ")"
}

func squareRoot(of term) term {
	return term{text: "√(" + of.text + ")", kind: call}
}

func scripted(base, below, above term) term {
	var text string
	if base.text != "" {
		text = base.grouped()
	}
	if below.text != "" {
		text += "_" + below.grouped()
	}
	if strings.Trim(above.text, "′″‴'°") == "" {
		text += above.text
	} else {
		text += "^" + above.grouped()
	}
	return term{text: text, kind: withScript}
}

// multiscripts takes a base, pairs of scripts to its right, and after a marker pairs to its left.
func multiscripts(terms []term) term {
	pairs := func(scripts []term) string {
		var text strings.Builder
		for pair := range slices.Chunk(scripts, 2) {
			text.WriteString(scripted(term{}, pair[0], row(pair[1:])).text)
		}
		return text.String()
	}
	right, left := terms[1:], ""
	if i := slices.IndexFunc(right, func(t term) bool { return t.kind == prescripts }); i >= 0 {
		right, left = right[:i], pairs(right[i+1:])+" "
	}
	return term{text: left + terms[0].grouped() + pairs(right), kind: withScript}
}

func join(terms []term, separator string) string {
	texts := make([]string, 0, len(terms))
	for _, t := range terms {
		if t.text != "" {
			texts = append(texts, t.text)
		}
	}
	return strings.Join(texts, separator)
}

// row sets terms side by side. It may change the slice.
func row(terms []term) term {
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.text == "" })
	switch len(terms) {
	case 0:
		return term{}
	case 1:
		return terms[0]
	}
	var text strings.Builder
	previous := term{kind: infix}
	for i, t := range terms {
		switch {
		case t.kind == infix && slices.Contains([]string{"+", "-", "−", "±", "∓"}, t.text) && (previous.kind == infix || previous.kind == sign && slices.Contains([]string{"(", "[", "{", ","}, previous.text)):
			t.kind = sign // as in −x
		case t.kind == fraction && (previous.text == "/" || i+1 < len(terms) && terms[i+1].isFactor()):
			t = term{text: t.grouped()} // 1/2 x could be 1/(2x)
		}
		if i > 0 && needsSpace(previous, t) {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
		previous = t
	}
	return term{text: strings.TrimSpace(text.String()), kind: compound}
}

// isFactor reports whether t multiplies the term before it.
func (t term) isFactor() bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return t.kind != words && (isValue(first) || strings.ContainsRune("([√∑∫∏", first))
}

func needsSpace(left, right term) bool {
	switch {
	case left.kind == infix, right.kind == infix, left.text == ",", left.kind == words, right.kind == words:
		return true
	case left.kind == withScript:
		return right.isFactor() && right.text[0] != '('
	}
	last, _ := utf8.DecodeLastRuneInString(left.text)
	first, _ := utf8.DecodeRuneInString(right.text)
	if !isValue(last) || !isValue(first) {
		return false
	}
	// 2x and xy stay together; 2 3, x 2 and sin x do not.
	beforeLast, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(left.text, string(last)))
	afterFirst, _ := utf8.DecodeRuneInString(strings.TrimPrefix(right.text, string(first)))
	return !unicode.IsLetter(first) || left.kind == compound || right.kind == fraction || unicode.IsLetter(beforeLast) || unicode.IsLetter(afterFirst)
}
