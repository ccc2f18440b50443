package invoicefile

import (
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"poolmeter/internal/testenv"
)

func TestFOCUSSums(t *testing.T) {
	w := newWorld(t)
	all := readCSV(t, "focus", w.march...)
	for _, inv := range w.march {
		rows, fee := where(all, "InvoiceId", number(inv)), inv.Lines[0].Amount.Rat()
		addsUp(t, "all rows", rows, "BilledCost", inv.Total.Rat())
		addsUp(t, "all rows", rows, "EffectiveCost", inv.Total.Rat())
		purchase, committed := where(rows, "ChargeCategory", "Purchase"), where(rows, "PricingCategory", "Committed")
		addsUp(t, "the purchase", purchase, "BilledCost", fee)
		addsUp(t, "used and unused", committed, "EffectiveCost", fee)
		addsUp(t, "used and unused", committed, "BilledCost", new(big.Rat))
		addsUp(t, "used and unused", committed, "CommitmentDiscountQuantity", decimal(t, purchase[0]["CommitmentDiscountQuantity"]))
	}
	rows := where(all, "BillingAccountName", "../x")
	addsUp(t, "47.5 CUs for a day", where(rows, "CommitmentDiscountStatus", "Used"), "ConsumedQuantity", big.NewRat(1140, 1))
	correction := where(rows, "ChargeClass", "Correction")
	addsUp(t, "32 CUs less for a day", correction, "BilledCost", decimal(t, "-43.78"))
	testenv.Equal(t, "the correction's periods", []string{correction[0]["ChargePeriodStart"], correction[0]["BillingPeriodStart"], correction[0]["BillingPeriodEnd"]},
		[]string{"2026-01-31T23:00:00Z", "2026-02-28T23:00:00Z", "2026-03-31T22:00:00Z"})
	addsUp(t, "credits", where(rows, "ChargeCategory", "Credit"), "BilledCost", decimal(t, "-120.5"))
	addsUp(t, "taxes", where(rows, "ChargeCategory", "Tax"), "BilledCost", w.march[0].Tax.Rat())
}

func TestFOCUSRules(t *testing.T) {
	w := newWorld(t)
	for _, r := range readCSV(t, "focus", slices.Concat(w.march, w.month(t, "2026-04"))...) {
		filled := func(want bool, columns string) {
			for column := range strings.FieldsSeq(columns) {
				if cell, exists := r[column]; !exists || (cell != "") != want {
					t.Fatalf("%s should be filled: %t, in %v", column, want, r)
				}
			}
		}
		oneOf := func(column string, allowed ...string) {
			if !slices.Contains(allowed, r[column]) {
				t.Fatalf("%s is not one of %q, in %v", column, allowed, r)
			}
		}
		category, commitment := r["ChargeCategory"], r["CommitmentDiscountId"]
		priced, unused := category == "Usage" || category == "Purchase", r["CommitmentDiscountStatus"] == "Unused"
		filled(true, `BilledCost BillingAccountId BillingAccountName BillingCurrency BillingPeriodEnd BillingPeriodStart ChargeCategory ChargeDescription
			ChargePeriodEnd ChargePeriodStart ContractedCost EffectiveCost InvoiceIssuerName ListCost ProviderName PublisherName ServiceCategory ServiceName`)
		filled(r["x_Kind"] == "adjustment", "ChargeClass")
		filled(r["x_InvoiceStatus"] == "closed", "InvoiceId")
		filled(priced, "PricingQuantity PricingUnit PricingCategory ListUnitPrice ContractedUnitPrice SkuId SkuPriceId")
		filled(category == "Usage" && !unused, "ConsumedQuantity ConsumedUnit")
		filled(commitment != "", "CommitmentDiscountCategory CommitmentDiscountName CommitmentDiscountType CommitmentDiscountQuantity CommitmentDiscountUnit")
		filled(commitment != "" && category == "Usage", "CommitmentDiscountStatus")
		filled(r["ResourceId"] != "", "ResourceName ResourceType")
		oneOf("ChargeCategory", "Usage", "Purchase", "Tax", "Credit", "Adjustment")
		oneOf("ChargeFrequency", "One-Time", "Recurring", "Usage-Based")
		oneOf("PricingCategory", "", "Standard", "Committed")
		if unused || category == "Purchase" {
			oneOf("ResourceId", commitment)
		}
		if priced {
			oneOf("ListCost", exact(new(big.Rat).Mul(decimal(t, r["PricingQuantity"]), decimal(t, r["ListUnitPrice"]))))
		}
		const layout = "2006-01-02T15:04:05Z"
		if !testenv.Must(time.Parse(layout, r["ChargePeriodStart"])).Before(testenv.Must(time.Parse(layout, r["ChargePeriodEnd"]))) {
			t.Fatalf("the period is empty, in %v", r)
		}
	}
}
