"""What all nodes share: the process around a node, parameters, quality of service, messages and TF."""
