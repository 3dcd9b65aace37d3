"""The networks of DRL-IS, written once in torch."""
