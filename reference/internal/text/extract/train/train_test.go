package train_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/nodionbot/conformance/reference/internal/text/extract"
	"github.com/nodionbot/conformance/reference/internal/text/extract/train"
	"github.com/nodionbot/conformance/reference/internal/text/page"
)

func TestTrain(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "train")
}

// folderOf saves files, given as names and contents in turn.
func folderOf(files ...string) []string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for i := 0; i < len(files); i += 2 {
		Expect(os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600)).To(Succeed())
	}
	return []string{dir}
}

var _ = Describe("training", Ordered, func() {
	// The labels call the second box the content, which nothing but they could tell.
	first, second := strings.Repeat("Boats wait at the landing. ", 8), strings.Repeat("Gates open at nine. ", 8)
	body := "<div class=alpha><p>" + first + "</div><div class=omega><p>" + second + "</div>"
	var pages []*train.Page
	BeforeAll(func() {
		var files []string
		for i := range 40 {
			canonical := fmt.Sprintf("<link rel=canonical href=https://www%d.site%d.co.uk/>", i, i/2)
			files = append(files, fmt.Sprint(i, ".html"), canonical+body, fmt.Sprint(i, ".json"), "\ufeff"+`{"type": "forum", "main_content": "`+second+`"}`)
		}
		var err error
		pages, err = train.Load(folderOf(files...))
		Expect(err).NotTo(HaveOccurred())
	})

	It("gives the same file twice, whose model has learned the labels", func() {
		var files [2][]byte
		for i := range files {
			model, err := train.Fit(pages)
			Expect(err).NotTo(HaveOccurred())
			files[i], err = model.MarshalBinary()
			Expect(err).NotTo(HaveOccurred())
		}
		Expect(files[0]).To(Equal(files[1]))
		var model extract.Model
		Expect(model.UnmarshalBinary(files[0])).To(Succeed())
		Expect(page.Read([]byte(body), page.Options{ContentType: train.ContentType, Main: &model})).To(HaveField("Text", strings.TrimSpace(second)))
	})

	It("holds out the pages of a registered domain together", func() {
		models, err := train.HeldOut(pages)
		Expect(err).NotTo(HaveOccurred())
		bySite, distinct := map[string]*extract.Model{}, map[*extract.Model]bool{}
		for _, p := range pages {
			Expect(bySite[p.Site] == nil || bySite[p.Site] == models[p]).To(BeTrue(), p.Site)
			bySite[p.Site], distinct[models[p]] = models[p], true
		}
		Expect([]int{len(bySite), len(distinct)}).To(Equal([]int{20, 5}))
	})

	It("needs more than one site", func() {
		Expect(train.Fit(pages[:1])).Error().To(MatchError(ContainSubstring("too few sites")))
	})
})

var _ = DescribeTable("a folder is refused",
	func(cause string, files ...string) {
		Expect(train.Load(folderOf(files...))).Error().To(MatchError(ContainSubstring(cause)))
	},
	Entry("without pages", "no .html file"),
	Entry("without a label", "a.html has no label", "a.html", "Tea"),
	Entry("with a broken label", "a.json", "a.html", "Tea", "a.json", "{"),
)

var _ = DescribeTable("a score counts",
	func(kind, text string, want train.Score) {
		Expect((&train.Page{Type: kind, Content: "One two three four five."}).Score(text)).To(Equal(want))
	},
	Entry("words in any case, each once", "forum", "one, ONE two six", train.Score{Precision: 0.5, Recall: 0.4}),
	Entry("runs of four words in a news article", "", "One two three four", train.Score{Precision: 1, Recall: 0.5}),
)
