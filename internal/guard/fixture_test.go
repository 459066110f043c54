package guard

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"testing"
)

func TestTheRecordsOfEarlierReleasesStillProveARestore(t *testing.T) {
	w, errWitness := readWitness("testdata/v1.witness.jsonl")
	anchorText, errAnchor := os.ReadFile("testdata/v1.anchor.json")
	holdText, errHold := os.ReadFile("testdata/v1.hold.json")
	var anchor Anchor
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, errPack := packer.Write(holdText)
	if err := errors.Join(errWitness, errAnchor, errHold, errPack, packer.Close(), json.Unmarshal(anchorText, &anchor)); err != nil {
		t.Fatal(err)
	}
	hold, err := decodeHold(packed.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if cause, _ := Judge(w.Mark, &anchor); cause != AnchorRewound {
		t.Errorf("the cause is %q", cause)
	}
	const want = "old:CameBack shop:Rewound teams:Lost"
	if found, stored := summary(Compare(w.Intents, intents("old=1 shop=0"))), summary(hold.Findings); found != want || stored != want {
		t.Errorf("the witness finds %s and the hold has %s, want %s", found, stored, want)
	}
}
