"""An award's pages, and finance's list of payments."""
