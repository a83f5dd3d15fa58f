// Package page turns a response body into text for a model to read, and gives it with what packages signals and extract find.
//
// docs/page-text.md shows the usual markup. The rest is written as follows:
//
//   - Raised and lowered text is marked, as in x^2 and 101_2. Only the likes of 21st, H2O and ® are not.
//   - Text that is hidden within a line becomes "[hidden: 99]". Hidden blocks, such as
//     tabs, stay as they are. No style sheet is read.
//   - MathML, KaTeX and MathJax give the formula once, as in "1/2 + √(x^3)".
//   - Struck text becomes "~~$10~~", a ticked checkbox "[x]", and ruby "紅茶(こうちゃ)".
//   - A table that only lays out the page becomes plain blocks.
//   - Frames, objects, media and refreshes are named, as in "Frame: https://…", and not followed.
//     A document in srcdoc or in a data: URL is read, and so are its opt-outs.
//
// The title, author, date, canonical URL and language are what the page declares, as in its
// JSON-LD or meta elements. Links are made absolute. A reservation is found whichever part of the text is asked for.
//
// # Encodings
//
// A byte order mark decides, and else the Content-Type header. Without either, valid UTF-8 is
// read as UTF-8. Any other body goes by its meta element or XML declaration, and else is read as
// Windows-1252, or as UTF-8 with stray bytes. No label can hide a reservation.
//
// # Limits
//
// Time and memory grow in step with the body.
//
//   - Lists and quotes nest 16 levels deep. Deeper ones join the last level.
//   - A formula of over 48 levels or 10,000 parts keeps its signs, and loses their layout.
//   - Documents within documents are read three deep. The next is only named.
//   - A cell that spans columns adds empty cells up to the 64th column.
//   - A link's address of over 2,048 bytes is left out.
//   - Indentation, the bases of links and those empty cells may together take 1 MiB and
//     twice the body's size. Past that they are left out, and the words stay.
package page
