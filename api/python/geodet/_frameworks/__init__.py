"""One adapter for each array framework, which serves every description in geodet._ops."""
