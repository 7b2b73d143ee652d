"""The C library: its structs and functions, and the objects that are kept between calls."""
