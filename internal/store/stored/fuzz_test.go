package stored_test

import (
	"bytes"
	"testing"

	"poolmeter/internal/store/stored"
	"poolmeter/internal/testenv"
	"poolmeter/rating/invoice"
)

// FuzzDocuments wants each document that can be read to stay the same from its next storing on.
func FuzzDocuments(f *testing.F) {
	for _, name := range []string{
		"format1.resolved.json", "invoice.1.json", "invoice.2.json", "detail.1.json", "detail.2.json",
	} {
		f.Add(readTestdata(name))
	}
	f.Add([]byte(`{"version":2,"jobs":[{"id":"a","time":[1,2],"millicu":5,"queue":"q","labels":"{}"}]}`))
	f.Add([]byte(`{"version":2,"times":[0,7200],"pools":{"etl":[[0,3600]]},"accounts":{"default":[1,2]}}`))
	decodeInvoice := func(packed []byte) (*invoice.Invoice, error) { return stored.DecodeInvoice(packed, "UTC") }
	f.Fuzz(func(t *testing.T, text []byte) {
		packed := gzipped(text)
		wantStable(t, packed, stored.DecodeCatalog, stored.EncodeCatalog)
		wantStable(t, packed, decodeInvoice, stored.EncodeInvoice)
		wantStable(t, packed, stored.DecodeDetail, stored.EncodeDetail)
		wantStable(t, packed, stored.DecodeJobs, stored.EncodeJobs)
		wantStable(t, packed, stored.DecodeExtent, stored.EncodeExtent)
	})
}

func wantStable[T any](t *testing.T, packed []byte, decode func([]byte) (T, error), encode func(T) ([]byte, error)) {
	value, err := decode(packed)
	if err != nil {
		return
	}
	first, err := encode(value)
	testenv.Check(t, err)
	value, err = decode(first)
	testenv.Check(t, err)
	if !bytes.Equal(testenv.Must(encode(value)), first) {
		t.Fatalf("a %T changes each time that it is stored", value)
	}
}
