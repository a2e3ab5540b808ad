"""The Qt parts of the two Slicer modules. They show what `cardiacmr.mrml` holds, and compute no number themselves.

The code follows PythonQt: a Qt property is an attribute, and methods take no keywords.
"""
