package scenario

import "cmp"

// A Class says where a case comes from.
type Class string

// The classes, in the order in which a run plays them.
const (
	// Written cases stand in a scenario file.
	Written Class = ""
	// Varied cases are written ones, changed in a way that must not change the verdict.
	Varied Class = "varied"
	// Generated cases are made at random from a fixed seed, and judged by the model.
	Generated Class = "generated"
	// Model cases play nothing. Each gathers the model's findings on one rule from all other cases.
	Model Class = "model"
)

// Name is the word for the class in flags and labels.
func (c Class) Name() string { return cmp.Or(string(c), "written") }

// ClassNames lists the names of all classes.
func ClassNames() []string {
	return []string{Written.Name(), Varied.Name(), Generated.Name(), Model.Name()}
}

// Under reports whether id names the case, its table, or the case that it varies.
func (c *Case) Under(id string) bool {
	return c.Named(id) || c.Parent != nil && c.Parent.Named(id)
}

// Finish works out the markers and needs of a case that a program built or changed.
func (c *Case) Finish() error {
	if err := c.findMarkers(); err != nil {
		return err
	}
	c.gatherNeeds()
	return nil
}
