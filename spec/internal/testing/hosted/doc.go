// Package hosted tests the built programs on fetchers that the harness does not start, in a network of the tests' own.
package hosted
