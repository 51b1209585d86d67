"""What a gateway adds to a proxy: keys and tokens, limits, and the custody of providers' credentials."""
