// Package train makes the model of package extract from labelled pages, and scores text against their labels.
// It runs on one thread, and the same pages give the same model.
package train

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

// ContentType is that of every page in a folder.
const ContentType = "text/html; charset=utf-8"

// A Page is NAME.html, with its label.
type Page struct {
	Path string
	// Content is the page's main content, from the field main_content of NAME.json, or else from NAME.txt.
	Content string
	// Type is the field type of NAME.json. It is empty for a page with NAME.txt, which is a news article's body.
	Type string
	// Site is the registered domain that the page names as its own, or else the one that it mentions most.
	Site string

	sheet   *extract.Sheet // nil if the page has no words
	labels  []float32      // for each block, the share of its words that are content
	weights []float32      // and how much it counts; nil if the page is of no use in training
}

// Load reads the labelled pages of some folders.
func Load(folders []string) ([]*Page, error) {
	var pages []*Page
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		before := len(pages)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".html" {
				continue
			}
			p, err := load(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			pages = append(pages, p)
		}
		if len(pages) == before {
			return nil, fmt.Errorf("%s has no .html file", folder)
		}
	}
	return pages, nil
}

func load(path string) (*Page, error) {
	p := &Page{Path: path}
	if err := p.readLabel(); err != nil {
		return nil, err
	}
	body, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var about page.About
	p.sheet, about = page.Describe(body, ContentType)
	if p.Site = siteOf(about.CanonicalURL); p.Site == "" {
		p.Site = cmp.Or(mostMentionedSite(body), filepath.Base(path))
	}
	if p.sheet != nil {
		p.label()
	}
	return p, nil
}

func (p *Page) readLabel() error {
	name := strings.TrimSuffix(p.Path, ".html")
	data, err := readText(name + ".json")
	if errors.Is(err, os.ErrNotExist) {
		if data, err = readText(name + ".txt"); errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%s has no label: neither a .json nor a .txt file of the same name", p.Path)
		}
		p.Content = string(data)
		return err
	} else if err != nil {
		return err
	}
	var label struct {
		Type    string `json:"type"`
		Content string `json:"main_content"`
	}
	if err := json.Unmarshal(data, &label); err != nil {
		return fmt.Errorf("%s.json: %w", name, err)
	}
	p.Content, p.Type = label.Content, cmp.Or(label.Type, "page")
	return nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(textfile.NewReader(file))
}

func siteOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(parsed.Hostname())) // "" for what is no domain
	return site
}

var linkStart = regexp.MustCompile(`href=["']?(https?://[\w.-]+)`)

func mostMentionedSite(body []byte) (best string) {
	counts := map[string]int{}
	for _, link := range linkStart.FindAllSubmatch(body, -1) {
		counts[siteOf(string(link[1]))]++
	}
	for _, site := range slices.Sorted(maps.Keys(counts)) {
		if counts[site] > counts[best] {
			best = site
		}
	}
	return best
}

// group assigns the page's site to one of n groups, by a hash. purpose salts the hash, so that each use gets an
// independent split.
func (p *Page) group(purpose string, n int) int {
	h := fnv.New64a()
	h.Write([]byte(purpose + p.Site))
	return int(h.Sum64() >> 24 % uint64(n))
}
