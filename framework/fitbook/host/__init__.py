"""Hook specifications, discovery, typed hook calls, default stages and saved models."""
