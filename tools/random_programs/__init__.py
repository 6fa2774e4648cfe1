"""Random valid programs whose output is worked out here, with none of the compiler's code."""
