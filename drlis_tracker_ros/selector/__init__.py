"""The choice among trackers of Cohen and Pavlovic (ICPR 2010), held to a CPU budget."""
