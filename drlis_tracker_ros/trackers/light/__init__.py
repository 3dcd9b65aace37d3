"""The light trackers: cheap methods that move a box from one frame to the next, but cannot find a lost target.

Three come from Cohen and Pavlovic (ICPR 2010), whose sections the docstrings cite. The fourth is Lucas-Kanade.
"""
