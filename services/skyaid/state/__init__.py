"""What the gateway and the services share. Storage holds the truth; all that is in Redis can be rebuilt from it."""
