"""The selector, which shares the frames between DRL-IS and the light trackers to keep within a CPU budget.

It implements Cohen and Pavlovic (ICPR 2010), whose sections and equations the docstrings cite, and adds the budget.
A "model" is a DRL-IS model, and a "light frame" is a frame that a light tracker handles in the model's place.

`policy` holds what training learned. `planner` turns that and a budget into a `plan`, which `switch` carries out frame
by frame. `tracker` joins the two in one process. Under ROS, the selector node plans with `budget_controller`.
"""
