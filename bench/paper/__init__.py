"""TROPE's experiments, and the measures of its captions that regioncap eval lacks."""
