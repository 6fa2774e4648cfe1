# Runs in the folder of ANTLR's output. Makes it valid C++20, and lists the tokens for code that does not see ANTLR.
file(READ Prog8Parser.cpp parser)
string(REPLACE "u8\"" "\"" parser "${parser}")
# Each of these casts a rule's context to the type that it already has.
string(REPLACE "dynamic_cast<" "static_cast<" parser "${parser}")
file(WRITE Prog8Parser.cpp "${parser}")

file(READ Prog8.tokens tokens)
string(REGEX REPLACE "'([^\n]+)'=([0-9]+)\n" "SPELLING(\"\\1\", \\2)\n" tokens "${tokens}")
string(REGEX REPLACE "([A-Za-z]+)=([0-9]+)\n" "TOKEN(\\1, \\2)\n" tokens "${tokens}")
file(WRITE grammar/tokens.inc "${tokens}")
