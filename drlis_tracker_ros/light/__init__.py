"""The light trackers of Cohen and Pavlovic (ICPR 2010), and Lucas-Kanade. All read one small grey patch."""
