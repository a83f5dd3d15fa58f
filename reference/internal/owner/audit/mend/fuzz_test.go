package mend_test

import (
	"strings"
	"testing"

	"github.com/nodionbot/conformance/reference/internal/owner/audit/mend"
)

// FuzzKeys holds that mending leaves no slip, and every other line where it was.
func FuzzKeys(f *testing.F) {
	f.Add("\uFEFFUser agent: *\r\nDissallow /a # b\rAllow:\u00a0/\nsite-map=x")
	f.Fuzz(func(t *testing.T, text string) {
		var edits []mend.Edit
		for _, slip := range mend.Keys(text) {
			edits = append(edits, slip.Edit)
		}
		mended := mend.Apply(text, edits)
		if left := mend.Keys(mended); len(left) > 0 || strings.Count(mended, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q became %q, with the slips %v", text, mended, left)
		}
	})
}
