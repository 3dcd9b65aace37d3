"""The DRL-IS tracker of Ren et al. (ECCV 2018): its loop, networks and engines."""
