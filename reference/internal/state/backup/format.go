// Package backup copies a state to a file, and from that into a store of any kind.
//
// The file has one JSON object a line: a header, the items, and an end that counts
// them, by which a copy that was cut short is told from a whole one.
package backup

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/reference/internal/state/blocklist"
	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	formatVersion = 1
	maxLineBytes  = 32 << 20
)

// A line is one line of a backup. Exactly one of its fields is set.
type line struct {
	Header *header      `json:"nodionbot_backup,omitempty"`
	Block  *store.Block `json:"block,omitempty"`
	Token  *token       `json:"token,omitempty"`
	Robots *robots      `json:"robots,omitempty"`
	Entry  *store.Entry `json:"entry,omitempty"`
	End    *Counts      `json:"end,omitempty"`
}

type header struct {
	Version int       `json:"version"`
	Made    time.Time `json:"made"`
}

type token struct {
	Domain string `json:"domain"`
	store.Token
}

type robots struct {
	Origin string `json:"origin"`
	record
}

// record is store.Record with the names that it has in a file.
type record struct {
	ReadAt       time.Time     `json:"read_at,omitzero"`
	Missing      bool          `json:"missing,omitempty"`
	Body         []byte        `json:"body,omitempty"`
	AliasOf      string        `json:"alias_of,omitempty"`
	FailedAt     time.Time     `json:"failed_at,omitzero"`
	Failure      string        `json:"failure,omitempty"`
	FailingSince time.Time     `json:"failing_since,omitzero"`
	NeededFor    time.Duration `json:"-"`
}

// Counts says what a backup holds.
type Counts struct {
	Blocks  int `json:"blocks"`
	Tokens  int `json:"tokens"`
	Robots  int `json:"robots"`
	Entries int `json:"entries"`
}

func (c Counts) String() string {
	return fmt.Sprintf("blocks %d, ownership tokens %d, robots.txt copies %d, log entries %d", c.Blocks, c.Tokens, c.Robots, c.Entries)
}

// add counts l, and reports whether it is an item and not the header or the end.
func (c *Counts) add(l line) bool {
	switch {
	case l.Block != nil:
		c.Blocks++
	case l.Token != nil:
		c.Tokens++
	case l.Robots != nil:
		c.Robots++
	case l.Entry != nil:
		c.Entries++
	default:
		return false
	}
	return true
}

var errNotBackup = errors.New(`this is not a file from "nodionbot state backup"; a list of domains is for "nodionbot block import"`)

// Check reads a whole backup, and says what it holds or why it cannot be restored.
func Check(r io.Reader) (Counts, error) { return read(r, func(line) error { return nil }) }

// read calls use for each item.
func read(r io.Reader, use func(line) error) (Counts, error) {
	lines := bufio.NewScanner(textfile.NewExactReader(r))
	lines.Buffer(nil, maxLineBytes)
	var p parser
	for number := 1; lines.Scan(); number++ {
		l, isItem, err := p.parse(lines.Bytes())
		if err != nil {
			return p.counts, fmt.Errorf("line %d: %w", number, err)
		}
		if isItem {
			if err := use(l); err != nil {
				return p.counts, err
			}
		}
	}
	switch {
	case lines.Err() != nil:
		return p.counts, lines.Err()
	case !p.begun:
		return p.counts, errNotBackup
	case !p.ended:
		return p.counts, errors.New("the backup is cut short: its last line is missing")
	}
	return p.counts, nil
}

type parser struct {
	counts       Counts
	begun, ended bool
}

func (p *parser) parse(text []byte) (l line, isItem bool, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return l, false, nil
	}
	err = json.Unmarshal(text, &l)
	switch {
	case !p.begun && l.Header == nil:
		return l, false, errNotBackup
	case !p.begun && l.Header.Version > formatVersion:
		return l, false, fmt.Errorf("the backup has format version %d, but this program knows only version %d: upgrade it", l.Header.Version, formatVersion)
	case err != nil:
		return l, false, fmt.Errorf("the backup is damaged or cut short: %w", err)
	case !p.begun:
		p.begun = true
		return l, false, nil
	case p.ended:
		return l, false, errors.New("something follows the end of the backup")
	case l.End != nil && *l.End != p.counts:
		return l, false, fmt.Errorf("the backup should hold %s, but holds %s", l.End, p.counts)
	case l.End != nil:
		p.ended = true
		return l, false, nil
	case !p.counts.add(l):
		return l, false, errors.New("this line holds nothing that a backup has")
	case l.Block != nil:
		l.Block.Domain, err = blocklist.Normalize(l.Block.Domain)
	}
	return l, true, err
}
