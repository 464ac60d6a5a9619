"""Words that the rules cannot translate, and terms that the user gives."""
