"""From submission to recommendation: merit review, cycles, the panel and its meetings."""
