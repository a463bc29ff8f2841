"""What all pages share: the guard, sign-in, form handling and rendering."""
