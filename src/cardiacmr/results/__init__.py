"""Every quantity and every warning, each declared once, and the reading of `results.json`."""
