"""The officer's work: deciding within the budget, lapses, letters and releases."""
