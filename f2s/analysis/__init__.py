"""Why one system beats another, and what people make of them."""
