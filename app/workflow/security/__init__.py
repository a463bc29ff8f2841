"""Who may come in: passwords, sessions, authenticators, single sign-on and API tokens."""
