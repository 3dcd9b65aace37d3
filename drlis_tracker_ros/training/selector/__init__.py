"""Trains the selector's policy by Q-learning. Equation numbers are those of Cohen and Pavlovic (ICPR 2010)."""
