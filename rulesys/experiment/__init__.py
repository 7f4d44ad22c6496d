"""Joins the layers below: run a spec, save and load models, predict and explain."""
