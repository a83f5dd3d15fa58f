package model

// The promises are those of a service, and not of one process. So the model takes
// no notice of a restart, nor of the replica that answers. A hang-up leaves some freedom.

// overlaps reports whether several calls were under way at once.
func (r *round) overlaps() bool { return len(r.step.Calls) > 1 && !r.step.InTurn }

// keepsOneCopy reports whether a read of robots.txt replaces the earlier copy at once. Replicas
// that may each read for themselves may each hold a copy of another age.
func (r *round) keepsOneCopy() bool {
	return r.promised["demand.only-on-request"] && (r.Target.Replicas <= 1 || r.promised["cache.once-a-day"])
}

func (r *round) hasHangUp() bool { return len(r.step.Calls) > 0 && r.step.Calls[0].Abandoned }

// mayDrop reports whether the step's next read of an origin's robots.txt may have been given up
// with its caller. It then counts for nothing: neither as a copy, nor as a failure of the site.
func (r *round) mayDrop(origin string) bool {
	return r.hasHangUp() && len(r.reads[origin]) == 0
}

// noteLeftOvers lets a service finish an abandoned call after its step has ended.
func (r *round) noteLeftOvers() {
	if !r.hasHangUp() {
		return
	}
	for url, w := range r.wanted {
		if w.unmet > 0 && r.permission(url, endOfStep).MayAllow {
			r.leftOver[url] = true
		}
	}
}
