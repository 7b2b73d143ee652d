"""One description of each operation. No array framework is imported here."""
