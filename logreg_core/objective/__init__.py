"""What is minimised: the rows, the loss on each, and the penalty."""
