package console

// settingsForms returns the forms that set the catalog up, by their paths.
func settingsForms() map[string]handler {
	return map[string]handler{
		"/add/pool":           (*visit).addPool,
		"/backdate/pool":      editWith(backdatePoolForm),
		"/rename/pool":        editWith(renamePoolForm),
		"/end/pool":           editWith(endPoolForm),
		"/edit/pool/settings": editWith(poolSettingsForm),
		"/rename/queue":       editWith(renameQueueForm),
		"/edit/price":         editWith(editItemOf((*poolEdit).datedPrices)),
		"/delete/price":       editWith(deleteItemOf((*poolEdit).datedPrices)),
		"/edit/account":       editCatalogWith(accountForm),
		"/rename/account":     editCatalogWith(renameAccountForm),
		"/end/account":        editCatalogWith(endAccountForm),
		"/edit/package":       editCatalogWith(editItemOf((*catalogEdit).packages)),
		"/delete/package":     editCatalogWith(deleteItemOf((*catalogEdit).packages)),
		"/edit/fee":           editCatalogWith(editItemOf((*catalogEdit).fees)),
		"/delete/fee":         editCatalogWith(deleteItemOf((*catalogEdit).fees)),
		"/edit/team":          editCatalogWith(editItemOf((*catalogEdit).teamList)),
		"/delete/team":        editCatalogWith(deleteItemOf((*catalogEdit).teamList)),
		"/edit/seller":        editCatalogWith(sellerForm),
		"/edit/defaults":      editCatalogWith(defaultsForm),
	}
}
