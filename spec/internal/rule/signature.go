package rule

const botAuth = "draft-meunier-webbotauth-httpsig-protocol, “HTTP Message Signatures for automated traffic”, "

var onSigning = []string{"signature.every-request"}

// signatureRules are those of Web Bot Auth, for a policy with `signatures`.
var signatureRules = []Rule{
	{
		ID: "signature.every-request", Level: Must, Source: botAuth + "Sending a Request",
		Statement: "Every HTTP request has a `Signature` and its `Signature-Input`: for pages, for robots.txt, and on each hop of a redirect.",
	},
	{
		ID: "signature.parameters", Level: Must, Source: botAuth + "Generating HTTP Message Signature",
		Statement: "The signature has `created`, `expires`, `keyid`, and the tag `web-bot-auth`.",
		BuildsOn:  onSigning,
	},
	{
		ID: "signature.key", Level: Must, Source: botAuth + "Validating Message Signature",
		Statement: "Its `keyid` is the thumbprint of a published key, and that key verifies it for the request as it was sent (RFC 9421).",
		BuildsOn:  onSigning,
	},
	{
		ID: "signature.authority", Level: Must, Source: botAuth + "Generating HTTP Message Signature",
		Statement: "It covers `@authority` or `@target-uri`, and is made for the request's own host and port.",
		BuildsOn:  onSigning,
	},
	{
		ID: "signature.agent", Level: Must, Source: botAuth + "Signature-Agent",
		Statement: "It covers a `Signature-Agent` that leads to the published keys, at `{key_directory}`.",
		Soft: "That header is a dictionary, and the member is covered by its key. The draft demands this of signers, " +
			"but lets verifiers accept the older bare string, and some read nothing else.",
		BuildsOn: onSigning,
	},
	{
		ID: "signature.fresh", Level: Must, Source: botAuth + "Generating HTTP Message Signature, and Static Signatures",
		Statement: "It has not expired when it is sent, and `created` is at most a minute ahead of the clock.",
		Soft:      "It lasts for 24 hours at most.",
		Needs:     clock, BuildsOn: onSigning,
	},
	{
		ID: "signature.confined", Level: Must, Source: botAuth + "Static Signatures, and Deployment Anti-Patterns",
		Statement: "No signature reaches another host or the client, and the private key reaches nobody.",
		BuildsOn:  onSigning,
	},
}
