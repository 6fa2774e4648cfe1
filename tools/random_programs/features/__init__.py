"""The parts of the language that only some programs use. generator.py lists them."""
