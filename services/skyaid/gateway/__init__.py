"""The platform's one door: REST and gRPC over the storage and Redis. It never imports Ray."""
