package extract

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"
)

// TreeDepth is the depth of every leaf of every tree.
const TreeDepth = 6

// A Tree is a complete binary tree, whose node i has the children 2i and 2i+1. Node 1 is its root.
// A row goes to the second child if its value in the node's column is above the node's limit.
type Tree struct {
	Column, Limit [1 << TreeDepth]byte
	Leaf          [1 << TreeDepth]int16
}

// LeafUnit is the log odds that a Leaf of 1 stands for.
const LeafUnit = 1.0 / 4096

// Score gives the leaf that a row ends in.
func (t *Tree) Score(row *Row) int32 {
	const mask = 1<<TreeDepth - 1 // lets the compiler drop bounds checks
	i := uint(1)
	for range TreeDepth {
		i = 2*i + (uint(t.Limit[i&mask])-uint(row[t.Column[i&mask]]))>>8&1
	}
	return int32(t.Leaf[i&mask])
}

// A Forest adds up the scores of its trees.
type Forest []Tree

// Chances returns, for each row, the probability that its block is main content.
func (f Forest) Chances(rows []Row) []float32 {
	chances := make([]float32, len(rows))
	for i := range rows {
		var sum int32
		for t := range f {
			sum += f[t].Score(&rows[i])
		}
		chances[i] = Chance(float32(sum) * LeafUnit)
	}
	return chances
}

// Chance is the logistic function: it turns log odds into a probability.
func Chance(logOdds float32) float32 {
	return float32(1 / (1 + math.Exp(-float64(logOdds))))
}

// A Model scores blocks in two passes. The Second forest also sees the First's scores for a block's
// surroundings.
type Model struct {
	Vocabulary    Vocabulary
	First, Second Forest
}

// chances gives for each block the chance that it is content.
func (m *Model) chances(s *Sheet) []float32 {
	s.Read(m.Vocabulary)
	s.Review(m.First.Chances(s.Rows))
	return m.Second.Chances(s.Rows)
}

// embedded is written by `make model`. It was trained on the development pages of WCXB, the Web Content eXtraction
// Benchmark (Murrough Foley, CC BY 4.0), and on half of Zyte's article extraction benchmark (MIT). It holds no text of theirs.
//
//go:embed model.bin
var embedded []byte

// Default gives the model that is built into the program.
var Default = sync.OnceValue(func() *Model {
	var m Model
	if err := m.UnmarshalBinary(embedded); err != nil {
		panic(err)
	}
	return &m
})

// A fileHeader starts a model's file. The vocabulary and the trees follow it, all in little-endian order.
type fileHeader struct {
	Columns, First, Second uint16
}

// MarshalBinary gives the model's file.
func (m *Model) MarshalBinary() (file []byte, err error) {
	header := fileHeader{uint16(AllColumns), uint16(len(m.First)), uint16(len(m.Second))}
	for _, part := range []any{header, m.Vocabulary.Text[:], m.Vocabulary.Names[:], slices.Concat(m.First, m.Second)} {
		if file, err = binary.Append(file, binary.LittleEndian, part); err != nil {
			return nil, err
		}
	}
	return file, nil
}

// UnmarshalBinary reads a model's file.
func (m *Model) UnmarshalBinary(file []byte) error {
	var header fileHeader
	r := bytes.NewReader(file)
	if binary.Read(r, binary.LittleEndian, &header) != nil || int(header.Columns) != AllColumns {
		return errors.New("extract: the model is for other columns; run `make model`")
	}
	*m = Model{Vocabulary{new([TermCount]int8), new([TermCount]int8)}, make(Forest, header.First), make(Forest, header.Second)}
	for _, part := range []any{m.Vocabulary.Text[:], m.Vocabulary.Names[:], m.First, m.Second} {
		if err := binary.Read(r, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}
