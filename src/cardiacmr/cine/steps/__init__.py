"""Steps that the papers' cine methods share: from the region of interest to the labels."""
