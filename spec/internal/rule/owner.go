package rule

// ownerRules say what a site owner can ask of the operator.
var ownerRules = []Rule{
	{
		ID: "block.domain", Level: Must, Source: nodion + "blocking a domain",
		Statement: "A blocked domain gets no request at all, not even for robots.txt: on any scheme or port, in any letter " +
			"case, with a trailing dot, in Unicode or in punycode.",
		Needs: blocklist,
	},
	{
		ID: "block.subdomains", Level: Must, Source: nodion + "blocking a domain",
		Statement: "A blocked domain's subdomains are blocked too. Its parent is not, nor is a name that only ends in the same letters.",
		BuildsOn:  []string{"block.domain"},
		Needs:     blocklist,
	},
	{
		ID: "block.redirect", Level: Must, Source: nodion + "blocking a domain",
		Statement: "A redirect into a blocked domain is not followed.",
		BuildsOn:  []string{"block.domain", "demand.redirects"},
		Needs:     blocklist,
	},
	{
		ID: "block.ownership", Level: Ungraded, Source: nodion + "blocking a domain",
		Statement: "An owner asks for a block by e-mail, and may have to prove control of the domain by the sender's address " +
			"or a DNS record.",
		Untested: "This is the operator's procedure. The reference's tools for it have their own tests.",
	},
	{
		ID: "contact.traceable", Level: Ungraded, Source: nodion + "enquiries",
		Statement: "Given the time and the URL from an owner's enquiry, the operator can find that request.",
		Untested:  "This is the operator's procedure. The reference's request log has its own tests.",
	},
}
