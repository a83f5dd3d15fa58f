package optout

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/reference/internal/fetch/robots"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

const tdmRepPath = "/.well-known/tdmrep.json"

// TDMRep is the site-wide file of the TDM Reservation Protocol, and a PDF's own metadata. The response may
// override the file either way, so a reserved page is still requested.
var TDMRep = register(OptOut{
	Name:      "tdmrep.json",
	SiteFile:  &SiteFile{Path: tdmRepPath, Parse: parseTDMRep},
	Withholds: reservedByFile,
})

func reservedByFile(v Visit) *Objection {
	file, _ := v.SiteFile.(*tdmRep)
	said, rule := file.lookUp(v.Target)
	switch {
	case v.Page.XMPReservation == page.Reserved:
		return reservation("tdmrep.file", "tdm:reservation is 1 in the PDF's XMP metadata")
	case said == page.Unset, v.Page.XMPReservation == page.Released:
		return nil
	case cmp.Or(v.Page.Reservation, HeaderReservation(v.Header)) != page.Unset:
		return reservedByResponse(v)
	case said == page.Reserved:
		return reservation("tdmrep.file", fmt.Sprintf("rule %d of %s", rule+1, tdmRepPath))
	}
	return nil
}

// A tdmRep is a parsed tdmrep.json: each rule's location, and what it says.
type tdmRep struct {
	locations robots.PatternList
	says      []page.Reservation
}

func (t *tdmRep) Size() int { return t.locations.Size() + 8*cap(t.says) }

// lookUp returns what the first rule that matches target says, and its index.
func (t *tdmRep) lookUp(target string) (page.Reservation, int) {
	if t != nil {
		if i, found := t.locations.First(target); found {
			return t.says[i], i
		}
	}
	return page.Unset, 0
}

// parseTDMRep parses tdmrep.json. A file that is not a JSON array has no rules. A file over robots.MaxBytes
// arrives truncated, and its rules before the cut count.
func parseTDMRep(body []byte) Parsed {
	cut := len(body) > robots.MaxBytes
	body, _ = io.ReadAll(textfile.NewExactReader(bytes.NewReader(body))) // reading from memory does not fail
	decoder := json.NewDecoder(bytes.NewReader(body))
	if first, _ := decoder.Token(); first != json.Delim('[') || !cut && !json.Valid(body) {
		return &tdmRep{}
	}
	var (
		locations []string
		says      []page.Reservation
	)
	for decoder.More() {
		var item any
		if decoder.Decode(&item) != nil {
			break
		}
		rule, _ := item.(map[string]any)
		location, _ := rule["location"].(string)
		locations = append(locations, strings.TrimSpace(location))
		says = append(says, reservationOf(rule["tdm-reservation"]))
	}
	return &tdmRep{robots.NewPatternList(locations, func(i int) bool { return says[i] == page.Reserved }), says}
}

// reservationOf reads a tdm-reservation value: 1 or 0, with or without quotes.
func reservationOf(value any) page.Reservation {
	switch value {
	case 1.0, "1":
		return page.Reserved
	case 0.0, "0":
		return page.Released
	}
	return page.Unset
}
