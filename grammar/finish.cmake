# Runs in the folder of ANTLR's output. Makes it valid C++20 and faster, and lists the tokens for code that does not see ANTLR.
file(READ Prog8Parser.cpp parser)
string(REPLACE "u8\"" "\"" parser "${parser}")
# Each of these casts a rule's context to the type that it already has.
string(REPLACE "dynamic_cast<" "static_cast<" parser "${parser}")
# The runtime leaves each rule through a std::function and a dynamic_cast, which take a fifth of the time to parse. These
# do the same for a parser without listeners, whose contexts are all a rule's.
string(REPLACE "exitRule();"
  "_ctx->stop = _input->LT(-1); setState(_ctx->invokingState); _ctx = static_cast<ParserRuleContext*>(_ctx->parent);"
  parser "${parser}")
string(REPLACE "= finally(" "= OnLeaving(" parser "${parser}")
string(PREPEND parser [[
template <typename Action>
struct OnLeaving {
    explicit OnLeaving(Action given) : action(given) {}
    ~OnLeaving() { action(); }
    Action action;
};
]])
file(WRITE Prog8Parser.cpp "${parser}")

file(READ Prog8.tokens tokens)
string(REGEX REPLACE "'([^\n]+)'=([0-9]+)\n" "SPELLING(\"\\1\", \\2)\n" tokens "${tokens}")
string(REGEX REPLACE "([A-Za-z]+)=([0-9]+)\n" "TOKEN(\\1, \\2)\n" tokens "${tokens}")
file(WRITE grammar/tokens.inc "${tokens}")
