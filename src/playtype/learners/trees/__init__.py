"""Decision trees: C5.0 and CART, on one grower."""
