package compare

import (
	_ "embed" // the page is one file, with its style inside
	"fmt"
	"io"

	"github.com/nodionbot/conformance/spec/internal/show/report"
)

var (
	//go:embed compare.html
	pageTemplate string
	//go:embed compare.css
	pageStyle string
)

// HTML writes the comparison as one page that needs no network and runs no script.
func HTML(w io.Writer, c *Comparison) error {
	return report.Page{Content: pageTemplate, Style: pageStyle}.Write(w, page{c})
}

type page struct{ *Comparison }

// Legend explains the cells.
func (page) Legend() string { return legend }

// A sheet is a cell, with what the list of its cases needs.
type sheet struct {
	Cell
	ID, Label string
	// Row is zero for the cell of totals.
	Row Row
	// Rerun plays all the cases of the cell.
	Rerun string
}

// Sheets gives the cells of a row.
func (p page) Sheets(row Row) []sheet {
	sheets := make([]sheet, len(p.Columns))
	for i, column := range p.Columns {
		cell := row.Cells[i]
		sheets[i] = sheet{Cell: cell, ID: fmt.Sprintf("cell-%d-%x", i, row.ID), Label: column.Label, Row: row}
		if column.Command != "" {
			sheets[i].Rerun = column.Command + " --rule " + row.ID
		}
	}
	return sheets
}

// Totals gives the cells of the last row, which list the broken cases alone.
func (p page) Totals() []sheet {
	sheets := make([]sheet, len(p.Columns))
	for i, column := range p.Columns {
		sheets[i] = sheet{Cell: column.Total, ID: fmt.Sprint("total-", i), Label: column.Label, Rerun: column.Command}
		sheets[i].Others = nil
	}
	return sheets
}
