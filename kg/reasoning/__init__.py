"""The full OWL 2 RL closure, as a job. The inferences that are always there are kept by `storage`."""
