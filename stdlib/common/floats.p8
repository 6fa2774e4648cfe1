; Floating-point numbers. Importing this module makes the `float` type available.
%option enable_floats
%import shared_floats_functions
