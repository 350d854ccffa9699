"""`make bench`: skyaid and its peers, side by side."""
