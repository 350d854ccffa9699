"""The platform's entry point: REST and gRPC over the storage and Redis. It never imports Ray."""
