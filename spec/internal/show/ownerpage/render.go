package ownerpage

import (
	_ "embed" // for the template
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"
)

// A span is a piece of a paragraph: code, a link, or plain text.
type span struct {
	Text string
	Code bool
	Link string
}

var codeOrLink = regexp.MustCompile("`[^`]+`" + `|https?://[^\s<>"` + "`" + `]*[^\s<>".,;:!?)'` + "`" + `]|\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)

func spans(text string) []span {
	var all []span
	for text != "" {
		at := codeOrLink.FindStringIndex(text)
		if at == nil {
			return append(all, span{Text: text})
		}
		found := span{Text: text[at[0]:at[1]]}
		switch {
		case found.Text[0] == '`':
			found = span{Text: strings.Trim(found.Text, "`"), Code: true}
		case strings.Contains(found.Text, "://"):
			found.Link = found.Text
		default:
			found.Link = "mailto:" + found.Text
		}
		all, text = append(all, span{Text: text[:at[0]]}, found), text[at[1]:]
	}
	return all
}

var (
	inlineMarkup = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|]")
	// blockMarkup would make a heading or a list of a paragraph that starts with it.
	blockMarkup = regexp.MustCompile(`^(\d*)([#+.)-])`)
)

func markdown(text string) string {
	var out strings.Builder
	for _, s := range spans(text) {
		switch {
		case s.Code:
			out.WriteString("`" + s.Text + "`")
		case s.Link != "":
			out.WriteString("<" + s.Text + ">")
		default:
			out.WriteString(inlineMarkup.ReplaceAllString(s.Text, `\$0`))
		}
	}
	return blockMarkup.ReplaceAllString(out.String(), `$1\$2`)
}

// Markdown writes the page as CommonMark.
func (p *Page) Markdown(w io.Writer) error {
	blocks := []string{"# " + markdown(p.Title)}
	for _, section := range p.Sections {
		if section.Heading != "" {
			blocks = append(blocks, "## "+section.Heading)
		}
		for _, promise := range section.Promises {
			blocks = append(blocks, promise.markdown()...)
		}
	}
	if p.Checked != "" {
		blocks = append(blocks, markdown(p.Checked))
	}
	_, err := fmt.Fprintln(w, strings.Join(blocks, "\n\n"))
	return err
}

func (p Promise) markdown() []string {
	var parts []string
	if p.Lead != "" {
		parts = append(parts, "**"+p.Lead+"**")
	}
	for _, s := range p.Sentences {
		if parts = append(parts, markdown(s.Text)); s.Mark != nil {
			parts = append(parts, "*"+s.Mark.Text+"*")
		}
	}
	blocks := []string{strings.Join(parts, " ")}
	for _, example := range p.Examples {
		blocks = append(blocks, "    "+strings.ReplaceAll(example.Text, "\n", "\n    "))
	}
	return blocks
}

//go:embed page.html
var layout string

var htmlPage = template.Must(template.New("page").Funcs(template.FuncMap{"spans": spans}).Parse(layout))

// HTML writes the page as one file that loads nothing else.
func (p *Page) HTML(w io.Writer) error { return htmlPage.Execute(w, p) }
