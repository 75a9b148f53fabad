"""Plain NumPy versions of each method, written from the equations and sharing no library code."""
