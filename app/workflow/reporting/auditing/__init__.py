"""The auditor's work: each revision as it was judged, lists of exceptions, and the dossier."""
