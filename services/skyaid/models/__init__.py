"""Model folders, their contracts, and the runners that execute them."""
