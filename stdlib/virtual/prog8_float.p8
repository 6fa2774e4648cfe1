; The limits of the virtual machine's floats, which are IEEE 754 doubles. The machine does the arithmetic itself.
%option enable_floats, no_symbol_prefixing, ignore_unused

prog8_float {
    const float LARGEST = 1.7976931348623157e+308
    const float SMALLEST = 4.9406564584124654e-324
}
