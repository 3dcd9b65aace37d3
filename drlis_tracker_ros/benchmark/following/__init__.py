"""The closed-loop benchmark: the tracker, localization and control code of the nodes drive a simulated robot."""
