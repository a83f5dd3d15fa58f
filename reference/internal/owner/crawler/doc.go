// Package crawler knows the AI crawlers that a site owner decides about, and how
// each reads a robots.txt.
//
// # The format of a list
//
// A list, as "nodionbot audit --crawlers" takes it, has the format of robots.json in the project
// ai.robots.txt: an object of up to 1,000 entries, keyed by token. An entry has these fields:
//
//	operator      the vendor
//	description   a note for the report
//	source        the URL of a page about it
//	function      search, training or user-triggered
//	respect       "No" if robots.txt may not stop it
//	major         true if it gets a row in a long table
//	token_only    true if it sends no request
//	tolerant      true if it reads misspelt keys
//	fallback      the token whose group it takes if it has none
//	formerly      its retired tokens
//	domains       the domains of its reverse names
//	unnamed       "ipv6" or "some", if those addresses may lack a reverse name
//	ranges        the published lists that together hold all its addresses
//
// If the function is any other text, a built-in crawler keeps its built-in facts. Another's
// purpose is guessed from the text, and is training when in doubt.
package crawler
