"""The panel's work: reviews, rulings on exceptions, feedback and the recommendation."""
