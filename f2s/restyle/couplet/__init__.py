"""The second line of a rhymed Swedish couplet (Almquist and Jönsson)."""
