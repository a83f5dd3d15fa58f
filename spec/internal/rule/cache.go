package rule

// cacheRules say how long an answer for robots.txt is kept, and what happens without one.
var cacheRules = []Rule{
	{
		ID: "cache.once-a-day", Level: Must, Source: nodion + "keeping robots.txt",
		Statement: "While robots.txt can be read, it is requested at most once in {cache} for each origin, whatever its " +
			"Cache-Control says.",
		Needs: memory, BuildsOn: onRobots,
	},
	{
		ID: "cache.expires", Level: Must, Source: nodion + "keeping robots.txt; RFC 9309, section 2.4",
		Statement: "After {cache} the next call reads robots.txt again, and any change takes effect. Using the kept copy " +
			"does not extend that time.",
		BuildsOn: onRobots,
		Needs:    clock,
	},
	{
		ID: "cache.per-origin", Level: Must, Source: nodion + "keeping robots.txt",
		Statement: "Each scheme, host and port has its own robots.txt. The host's letter case, or a default port written out, " +
			"makes no new origin.",
		BuildsOn: onRobots,
	},
	{
		ID: "cache.missing", Level: Must, Source: nodion + "keeping robots.txt",
		Statement: "The “no restrictions” of a 4xx is kept for {cache} too.",
		Needs:     memory, BuildsOn: []string{"cache.once-a-day"},
	},
	{
		ID: "cache.concurrent", Level: Must, Source: nodion + "keeping robots.txt",
		Statement: "Calls that overlap share one request for robots.txt, and no page request overtakes it.",
		Needs:     memory, BuildsOn: []string{"cache.once-a-day"},
	},
	{
		ID: "outage.closed", Level: Must, Source: nodion + "an unreachable robots.txt; RFC 9309, section 2.3.1.4",
		Statement: "If robots.txt gives a 5xx, a 429, a network error or a timeout, and there is no earlier copy, nothing " +
			"is fetched. A body that is cut short is a network error.",
		BuildsOn: onRobots,
	},
	{
		ID: "outage.retry-5m", Level: Must, Source: nodion + "an unreachable robots.txt",
		Statement: "With no earlier copy, a failing robots.txt is asked for at most once in {retry}.",
		Needs:     memory, BuildsOn: []string{"cache.once-a-day"},
	},
	{
		ID: "outage.stale", Level: Must, Source: nodion + "an unreachable robots.txt",
		Statement: "If robots.txt fails and there is an earlier copy, that copy rules: its allows, its disallows and its " +
			"signals.",
		Soft:  "An earlier 4xx counts as such a copy.",
		Needs: timeWindow, BuildsOn: []string{"cache.once-a-day"},
	},
	{
		ID: "outage.retry-10m", Level: Must, Source: nodion + "an unreachable robots.txt",
		Statement: "With an earlier copy, a failing robots.txt is asked for at most once in {retry_stale}.",
		Soft:      "So too where that copy is a 4xx.",
		Needs:     timeWindow, BuildsOn: []string{"outage.stale"},
	},
	{
		ID: "outage.stale-30d", Level: Must, Source: nodion + "an unreachable robots.txt",
		Statement: "In an outage, an earlier copy rules for {stale} at most, and failures do not renew it. After that it is as if there " +
			"were none.",
		Soft:  "It lasts the full {stale}.",
		Needs: timeWindow, BuildsOn: []string{"outage.closed"},
	},
	{
		ID: "outage.no-stale", Level: Must, Source: nodion + "an unreachable robots.txt",
		Statement: "No earlier copy rules in an outage: once robots.txt is due and fails, nothing is fetched.",
		Needs:     timeWindow, BuildsOn: []string{"outage.closed"},
	},
	{
		ID: "outage.opens", Level: Must, Source: nodion + "an unreachable robots.txt; RFC 9309, section 2.3.1.4",
		Statement: "An outage that has lasted {open_after} from its first failed read counts as no robots.txt, and a shorter one does not. " +
			"A success ends it.",
		Needs: timeWindow, BuildsOn: []string{"outage.closed"},
	},
	{
		ID: "outage.recovers", Level: Should, Source: nodion + "an unreachable robots.txt",
		Statement: "In an outage, the first call after {retries} does ask again. A success takes effect at once, and counts as a " +
			"fresh read.",
		Needs: timeWindow, BuildsOn: []string{"cache.once-a-day"},
	},
}
