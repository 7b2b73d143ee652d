"""Other libraries' signatures and conventions on geodet, so that a user changes one import line."""
