// Evaluates the text of one expression in assembly, in the dialect that the environment has.
#pragma once

#include "backends/assembler/language/expression/value.hpp"

namespace poly8::assembler {

// The whole text must be one expression. The result is Unknown if it depends on a name that has no value yet.
Value evaluate(std::string_view text, Environment& environment);

}  // namespace poly8::assembler
