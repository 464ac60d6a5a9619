"""Neural models, and reranking n-best lists with them."""
