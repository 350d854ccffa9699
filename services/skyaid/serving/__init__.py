"""The Ray Serve application: a deployment for each stage, and a worker that feeds them from the queues."""
