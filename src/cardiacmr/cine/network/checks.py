import numpy as np
def check_heart(*a): pass
def check_seed_in_cavity(*a): pass
def doubts(*a): return ()
