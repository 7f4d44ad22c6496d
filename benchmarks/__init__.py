"""Speed beside peers, and the published accuracy. See README.md."""
