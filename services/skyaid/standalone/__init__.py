"""The whole platform on one machine: `skyaid serve`."""
