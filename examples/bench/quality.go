package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nodionbot/conformance/reference/internal/text/extract/train"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

var labelledFolders []string

func init() {
	flag.Func("labelled", "a `FOLDER` of pages, NAME.html, with their main content in NAME.json or NAME.txt; may be repeated", func(folder string) error {
		labelledFolders = append(labelledFolders, folder)
		return nil
	})
}

var qualityHeader = row{"labelled pages", "pages", "F1 of `all`", "F1 of `main`", "precision", "recall", "lose over half", "of those, with a note"}

// A scoreSheet sums up the scores of some pages, each of which weighs the same.
type scoreSheet struct {
	pages, losers, noted int
	all, main            scoreSum
	byRuns               bool
}

type scoreSum struct{ precision, recall, f1 float64 }

func (s *scoreSum) add(score train.Score) {
	s.precision, s.recall, s.f1 = s.precision+score.Precision, s.recall+score.Recall, s.f1+score.F1()
}

// mainContentQuality scores `main` without links. Each page is read by a model that was trained on no page of its site.
func mainContentQuality(meter) ([]row, error) {
	if len(labelledFolders) == 0 {
		fmt.Fprintln(os.Stderr, "  skipped: name a folder with -labelled")
		return nil, nil
	}
	pages, err := train.Load(labelledFolders)
	if err != nil {
		return nil, err
	}
	models, err := train.HeldOut(pages)
	if err != nil {
		return nil, err
	}
	sheets := map[string]*scoreSheet{}
	for _, p := range pages {
		body, err := os.ReadFile(p.Path)
		if err != nil {
			return nil, err
		}
		// A page that cannot be read scores as an empty text.
		all, _ := page.Read(body, page.Options{ContentType: train.ContentType, NoLinks: true})
		main, _ := page.Read(body, page.Options{ContentType: train.ContentType, NoLinks: true, Main: models[p]})
		names := []string{"`" + filepath.Base(filepath.Dir(p.Path)) + "`"}
		if p.Type != "" {
			names = append(names, names[0]+": "+p.Type)
		}
		for _, name := range names {
			if sheets[name] == nil {
				sheets[name] = &scoreSheet{byRuns: p.Type == ""}
			}
			sheets[name].add(p.Score(all.Text), p.Score(main.Text), main.LacksMuch())
		}
	}
	var rows []row
	for _, name := range slices.Sorted(maps.Keys(sheets)) {
		rows = append(rows, sheets[name].row(name))
	}
	return rows, nil
}

func (s *scoreSheet) add(all, main train.Score, noted bool) {
	s.pages++
	s.all.add(all)
	s.main.add(main)
	if main.Recall < all.Recall/2 {
		if s.losers++; noted {
			s.noted++
		}
	}
}

// row gives F1 as each benchmark does: for words the mean of the pages', and for runs that of the mean precision and recall.
func (s *scoreSheet) row(name string) row {
	mean := func(sum float64) string { return fmt.Sprintf("%.3f", sum/float64(s.pages)) }
	all, main := s.all.f1, s.main.f1
	if s.byRuns {
		name += ", by runs of four words"
		all, main = train.Score{Precision: s.all.precision, Recall: s.all.recall}.F1(), train.Score{Precision: s.main.precision, Recall: s.main.recall}.F1()
	}
	return row{name, fmt.Sprint(s.pages), mean(all), mean(main), mean(s.main.precision), mean(s.main.recall), fmt.Sprint(s.losers), fmt.Sprint(s.noted)}
}
