package admit

import (
	"net/url"
	"strings"

	"github.com/nodionbot/conformance/reference/internal/fetch/weburl"
)

// A claimant is the origin and the site that a slot counts against.
type claimant struct{ origin, site string }

func claimantOf(origin string) claimant {
	authority := origin[strings.LastIndexByte(origin, '/')+1:]
	return claimant{origin, weburl.Site((&url.URL{Host: authority}).Hostname())}
}

// A room counts slots that are taken. The zero value has none to give.
type room struct {
	size             Size
	total            int
	byOrigin, bySite counts
}

func newRoom(size Size) room { return room{size: size, byOrigin: counts{}, bySite: counts{}} }

// take gives c a slot, unless its origin is at its limit, or its site already holds as many slots as are free.
// So slow sites cannot take them all, and the last slot goes to a site that has none.
func (r *room) take(c claimant) bool {
	if r.byOrigin[c.origin] >= r.size.PerOrigin || r.bySite[c.site] >= r.size.Total-r.total {
		return false
	}
	r.byOrigin[c.origin]++
	r.takeShared(c.site)
	return true
}

func (r *room) free(c claimant) {
	r.byOrigin.lower(c.origin)
	r.freeShared(c.site)
}

// takeShared and freeShared count a slot against the limits that origins share.
func (r *room) takeShared(site string) {
	r.total++
	r.bySite[site]++
}

func (r *room) freeShared(site string) {
	r.total--
	r.bySite.lower(site)
}

func (r *room) whyFull(c claimant) error {
	if r.byOrigin[c.origin]+r.bySite[c.site] > 0 && r.total < r.size.Total {
		return ErrOriginBusy
	}
	return ErrBusy
}

// counts keeps no zeros, so it does not grow with the names that it has seen.
type counts map[string]int

func (c counts) lower(name string) {
	if c[name]--; c[name] == 0 {
		delete(c, name)
	}
}
