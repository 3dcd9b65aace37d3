"""Training the DRL-IS networks: pretraining on pairs, then the actor and the critic, then the export."""
