// Package chromium renders pages in a Chromium that has no network: it is handed
// the answer to every request.
//
// Chromium resolves no name and may not use UDP. Where Linux allows it, it runs in an empty
// network namespace. The fetcher sends each request of a page under the same checks and pace as the
// page itself, and logs it as a "resource". It sends only GET, with no cookie, and nothing for
// images, fonts or media. The browser gets no reserved file, and no body of an error.
//
// A page's clock jumps from timer to timer: for three seconds after it has loaded, and for up to
// six more while it still makes requests.
//
// # Limits
//
//   - Two pages are rendered at once, and 32 more may wait.
//   - A page has 20 s. One that never comes to rest is read after 15 s.
//   - The browser has 400 MiB. Outside Linux, that bounds only the scripts' heap.
//   - A rendered page may have 4 Mi characters.
//
// Past one of those, the page is delivered as it was served, with a note. So is a page that
// navigates to another, since that could be a way around a challenge.
//
// A page may also make 100 requests, of 32 MiB together, within 10 s. Later ones fail, the
// page is read without them, and a note counts them.
package chromium
