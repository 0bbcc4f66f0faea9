"""The autoencoders, their training and the logic that fine-tunes them."""
