package stored_test

import (
	"fmt"
	"math/big"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store/stored"
	"poolmeter/internal/testenv"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

// filler gives every field, at any depth, a value that is not zero, and where it can one that no other field has.
// So a field that is added to a type fails these tests until it is stored.
type filler struct {
	t     *testing.T
	count int64
}

func filled[T any](t *testing.T) *T {
	value := new(T)
	(&filler{t: t}).fill(reflect.ValueOf(value).Elem())
	return value
}

// special returns the value for a type that cannot hold just any, or else nil.
func (f *filler) special(like any) any {
	switch like.(type) {
	case *civil.Zone:
		zones := []string{"Asia/Tokyo", "Europe/Berlin", "America/Lima"}
		return testenv.Must(civil.LoadZone(zones[f.count%3]))
	case *big.Int:
		return new(big.Int).Lsh(big.NewInt(-f.count), 70)
	case *big.Rat:
		return big.NewRat(f.count, 1_000_003)
	case catalog.Currency:
		return catalog.Currency{Code: "XYZ", Digits: 5} // An invoice has only one.
	case catalog.Calendar:
		// One that is named must be listed, so every list has the same two.
		name := catalog.NameOf(fmt.Sprint("Holidays ", f.count%2))
		return catalog.Calendar{Name: name, Dates: []civil.Date{20500, 20501}}
	case catalog.Weekdays:
		return catalog.Weekdays(1 + f.count%127)
	case civil.Month:
		return civil.Month(2026*12 + f.count)
	case rating.Kind:
		return rating.ScaleIn
	}
	return nil
}

func (f *filler) fill(v reflect.Value) {
	f.count++
	if special := f.special(v.Interface()); special != nil {
		v.Set(reflect.ValueOf(special))
		return
	}
	switch {
	case v.CanInt():
		v.SetInt(f.count)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("text ", f.count))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0))
		f.fill(v.Index(1))
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if !field.IsExported() {
				f.t.Fatalf("%s.%s is not exported, so it cannot be stored", v.Type(), field.Name)
			}
			f.fill(value)
		}
	default:
		f.t.Fatalf("teach this test to fill a %s", v.Type())
	}
}

func wantSame[T any](t *testing.T, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got,
		cmp.Comparer(func(a, b *civil.Zone) bool { return a == b }),
		cmp.Transformer("Int", (*big.Int).String),
		cmp.Transformer("Rat", func(r *big.Rat) string { return fmt.Sprint(r) }),
	)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryFieldOfACatalogIsStored(t *testing.T) {
	want := filled[catalog.Catalog](t)
	got, err := stored.DecodeCatalog(testenv.Must(stored.EncodeCatalog(want)))
	testenv.Check(t, err)
	wantSame(t, got, want)
}

func TestEveryFieldOfAnInvoiceIsStored(t *testing.T) {
	want := filled[invoice.Invoice](t)
	want.Damaged = false // Such an invoice is only ever listed.
	got, err := stored.DecodeInvoice(testenv.Must(stored.EncodeInvoice(want)), "UTC")
	testenv.Check(t, err)
	got.Detail, err = stored.DecodeDetail(testenv.Must(stored.EncodeDetail(want.Detail)))
	testenv.Check(t, err)
	wantSame(t, got, want)
}

func TestEveryKindOfLineIsStored(t *testing.T) {
	inv := filled[invoice.Invoice](t)
	for _, kind := range rating.Kinds() {
		inv.Lines[0].Kind = kind
		got, err := stored.DecodeInvoice(testenv.Must(stored.EncodeInvoice(inv)), "UTC")
		testenv.Check(t, err)
		testenv.Equal(t, "the kind", got.Lines[0].Kind, kind)
	}
}
