package sqlitestore

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

const (
	sealName = "seal.json"
	lossName = "lost.json"
)

// A seal is a marker file beside the databases. It shows that they once held a state, so that a missing database
// is a loss, and not a new state.
type seal struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Accepted is when an operator last vouched for the files as they were.
	Accepted time.Time `json:"accepted,omitzero"`
}

// A loss is the content of lost.json. The process that notices a loss writes it, since to one that
// starts later a replaced folder looks whole. It counts only while the seal has the id that it names.
type loss struct {
	Version int    `json:"version"`
	Seal    string `json:"seal"`
	Cause   string `json:"cause"`
}

func readSeal(dir string) (s seal, found bool) {
	found = readJSON(dir, sealName, &s)
	return s, found
}

func writeSeal(dir string, accepted time.Time) (seal, error) {
	s := seal{Version: formatVersion, ID: rand.Text(), Accepted: accepted}
	return s, writeJSON(dir, sealName, s)
}

// notedLoss returns the loss that was noted under the folder's present seal, if any.
func notedLoss(dir string) error {
	var l loss
	if !readJSON(dir, lossName, &l) {
		return nil
	}
	if s, _ := readSeal(dir); l.Seal != s.ID {
		return nil
	}
	return &store.LostError{Cause: l.Cause}
}

// noteLoss keeps the first cause.
func noteLoss(dir string, s seal, cause string) error {
	if noted := (loss{}); readJSON(dir, lossName, &noted) && noted.Seal == s.ID {
		return nil
	}
	return writeJSON(dir, lossName, loss{Version: formatVersion, Seal: s.ID, Cause: cause})
}

// readJSON reports whether the file exists. One that a power cut has left empty still counts.
func readJSON(dir, name string, v any) bool {
	text, err := os.ReadFile(filepath.Join(dir, name))
	_ = json.Unmarshal(text, v)
	return err == nil
}

func writeJSON(dir, name string, v any) error {
	temporary, err := os.CreateTemp(dir, name+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	if err := errors.Join(json.NewEncoder(temporary).Encode(v), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), filepath.Join(dir, name))
}
