// Messages for the likely mistakes in what poly8 adds to Prog8's grammar, which say what to write instead.
#pragma once

#include "frontend/syntax/token_stream.hpp"

namespace poly8::syntax {

// The whole message for the error at the parser's current token, or null if it is none of those. `text` is the file's.
const char* adviceOnAdditions(antlr4::Parser& parser, std::string_view text);

}  // namespace poly8::syntax
