// Package pdf reads the text of PDF files with PDFium, Chrome's reader. That runs as WebAssembly,
// so a broken file can reach nothing, and can be stopped at a limit on time or memory.
//
// The text comes in the order in which the file draws it, with these changes:
//
//   - Raised text is marked as in HTML, accents join their letters, and Arabic and Hebrew
//     phrases are put in reading order.
//   - A word that is split at the end of a line is joined. Its hyphen stays if its letters, or the
//     document's spelling elsewhere, show that it belongs there, as in COVID-19. A compound
//     that occurs only once can lose its hyphen.
//   - A form's value stands where its box does, or after the page with the field's name.
//     A value that is neither stored in its box nor drawn is missed.
//
// The title, author and date come from the file's metadata; the date is that of its creation.
// If several XMP packets hold tdm:reservation, the value 1 wins.
//
// A reader has 128 MiB of memory, and stops after 8 MiB of text. The compiled reader takes 22 MB,
// and is kept in the folder nodionbot of the user's cache folder, if that can be written.
package pdf
