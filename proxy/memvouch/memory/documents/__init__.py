"""Documents: files and long texts, kept as a series of small sources that know their place."""
