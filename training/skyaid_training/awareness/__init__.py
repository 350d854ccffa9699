"""The graph autoencoder and the transformer, and the simulator that teaches them."""
