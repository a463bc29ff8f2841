"""Lists, insights and the auditor's pages."""
