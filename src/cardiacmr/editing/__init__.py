"""What a reader's corrections do to masks and shares. Plain arrays: nothing here knows Slicer."""
