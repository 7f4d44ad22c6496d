"""`rulesys init`: drafting a spec from what a folder or a table shows."""
