"""The search for a few weighted rules, each grown on what the others get wrong."""
