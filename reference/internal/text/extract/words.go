package extract

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Term stands for a word of a text or of a name. Words with the same hash share one.
type Term uint16

// TermCount is the number of different Terms.
const TermCount = 1 << 16

func termOf(hash uint32) Term { return Term(hash ^ hash>>16) }

// The lowest bit of a text's Term is set for a word of at least this many letters, which is likely to tell its topic.
const topicLetters = 6

func (t Term) tellsTopic() bool { return t&1 != 0 }

// currencyWords are the names of money that are written in letters.
var currencyWords = func() map[uint32]bool {
	hashes := map[uint32]bool{}
	for name := range strings.FieldsSeq("usd eur gbp chf pln zł huf ft czk kč sek nok dkk kr cad aud inr jpy 円 元 руб грн") {
		hash := uint32(hashStart)
		for _, r := range name {
			hash = (hash ^ uint32(r)) * hashPrime
		}
		hashes[hash] = true
	}
	return hashes
}()

// maxBlockTerms is how many of a block's words are looked up.
const maxBlockTerms = 60

// wording is what the characters of a block show.
type wording struct {
	hash                                  uint32 // of all of its words
	words, digits, capitals, foreign      int32
	commas, stops, separators, currencies int32
	last                                  rune
}

// readWording measures a block's text, and appends its first words to terms. Digits are read as 0, so all
// numbers of one length are one term.
func readWording(text []byte, terms []Term) (w wording, _ []Term) {
	limit := len(terms) + maxBlockTerms
	word, letters := uint32(hashStart), 0
	endWord := func() {
		if letters == 0 {
			return
		}
		if len(terms) < limit {
			terms = append(terms, termOf(word)&^1|Term(one(letters >= topicLetters)))
		}
		w.currencies += one(len(text) < minProse && letters <= 3 && currencyWords[word])
		w.words, word, letters = w.words+1, hashStart, 0
	}
	for _, r := range string(text) {
		switch {
		case 'a' <= r && r <= 'z':
		case r == ' ':
			endWord()
			continue
		case '0' <= r && r <= '9':
			w.digits, w.hash, r = w.digits+1, w.hash+uint32(r), '0'
		case r >= utf8.RuneSelf && unicode.IsLetter(r) || 'A' <= r && r <= 'Z':
			lower := unicode.ToLower(r)
			w.capitals, w.foreign, r = w.capitals+one(lower != r), w.foreign+one(r >= utf8.RuneSelf), lower
			if r >= firstIdeograph && letters >= 2 {
				endWord() // these scripts have no spaces, and about two characters to a word
			}
		default:
			endWord()
			w.countSign(r)
			continue
		}
		word, w.hash, letters = (word^uint32(r))*hashPrime, (w.hash^uint32(r))*hashPrime, letters+1
	}
	endWord()
	w.last, _ = utf8.DecodeLastRune(bytes.TrimRight(text, `"'”’) `))
	return w, terms
}

const firstIdeograph = 0x2e80

func (w *wording) countSign(r rune) {
	switch r {
	case ',', '，', '、', ';':
		w.commas++
	case '.', '?', '!', '。', '।':
		w.stops++
	case '|', '·', '•', '»', '›', '>', '/', '©':
		w.separators++
	default:
		w.currencies += one(r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r))
	}
}

// ending ranks a block's last character, from 0 for an ellipsis or an arrow to 6 for a full stop.
func (w wording) ending() byte {
	switch w.last {
	case '…', '»', '›', '→', '>':
		return 0
	case ':':
		return 3
	case '?', '？':
		return 4
	case '!', '！':
		return 5
	case '.', '。', '।':
		return 6
	}
	return 1 + byte(one(unicode.IsLetter(w.last)))
}

func (w wording) endsSentence() bool { return strings.ContainsRune(".?!。？！।", w.last) }

func (w wording) hasPrice() bool { return w.currencies > 0 && w.digits > 0 }

// A termSet has a bit for each Term.
type termSet [TermCount / 64]uint64

func (s *termSet) add(terms []Term) {
	for _, t := range terms {
		s[t/64] |= 1 << (t % 64)
	}
}

// count gives how many of the terms are in the set.
func (s *termSet) count(terms []Term) (n int32) {
	for _, t := range terms {
		n += int32(s[t/64] >> (t % 64) & 1)
	}
	return n
}

func one(is bool) int32 {
	if is {
		return 1
	}
	return 0
}
