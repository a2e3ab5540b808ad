"""The parts of `cardiacmr batch`."""
