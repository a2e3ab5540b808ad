"""A stand-in for the Slicer application: real Qt widgets and a real scene behind PythonQt's conventions. Never shipped.

It is stricter than Slicer: whatever is not listed in `widgets` is an error, and so is an exception in a slot or observer.
"""
