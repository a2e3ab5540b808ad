"""The trained networks: their runner, the locator of the heart, and the cine and scar networks."""
