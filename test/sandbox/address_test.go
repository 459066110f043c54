package sandbox_test

import (
	"testing"

	"github.com/moorcd/moor/test/sandbox"
)

// Among this many ports drawn at random, two are all but sure to be the same.
func TestFreeAddressIsGivenOutOnce(t *testing.T) {
	seen := map[string]bool{}
	for range 500 {
		address, err := sandbox.FreeAddress()
		if err != nil {
			t.Fatal(err)
		}
		if seen[address] {
			t.Fatalf("%s was given out twice", address)
		}
		seen[address] = true
	}
}
