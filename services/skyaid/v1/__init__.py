"""The gRPC messages and stubs. `make proto` generates them from proto/skyaid/v1."""
