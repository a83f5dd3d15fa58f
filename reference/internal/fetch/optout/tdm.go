package optout

import (
	"net/http"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

// TDM is the tdm-reservation header, and the meta element that overrides it.
var TDM = register(OptOut{Name: "tdm", Withholds: reservedByResponse})

func reservedByResponse(v Visit) *Objection {
	switch {
	case v.Page.Reservation == page.Reserved:
		return reservation("tdm.meta", `<meta name="tdm-reservation" content="1">`)
	case v.Page.Reservation == page.Unset && HeaderReservation(v.Header) == page.Reserved:
		return reservation("tdm.header", "tdm-reservation: 1")
	}
	return nil
}

func reservation(rule, where string) *Objection {
	return &Objection{Reason: protocol.TDMReservation, Rule: rule, Detail: "the site reserves text and data mining rights in this page: " + where}
}

// HeaderReservation reads the tdm-reservation headers. Among repeats, which a proxy may have joined, 1 wins.
func HeaderReservation(header http.Header) page.Reservation {
	said := page.Unset
	for _, line := range header["Tdm-Reservation"] {
		for value := range strings.SplitSeq(line, ",") {
			switch strings.TrimSpace(value) {
			case "1":
				return page.Reserved
			case "0":
				said = page.Released
			}
		}
	}
	return said
}
