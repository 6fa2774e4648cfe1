// Replaces ANTLR's error strategy with panic-mode recovery: a syntax error gets one message in the language's own
// words, and parsing goes on at the next line.
#pragma once

#include "frontend/syntax/token_stream.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// Thrown when the rest of a file cannot or need not be read. The reason has been reported.
struct ParseAbandoned {};

// After an error, the statement, choice, field or module's item that holds it keeps its `exception` set. Its labels may
// be null, so the AST's builder must leave it out.
class SyntaxErrors final : public antlr4::ANTLRErrorStrategy {
public:
    SyntaxErrors(FileId file, const Sources& sources, Diagnostics& diagnostics)
        : file(file), sources(sources), diagnostics(diagnostics) {}

    // The generated parser calls the first before each decision, the second when a token is not the one that must come,
    // and the other two in each rule that catches an error.
    void sync(antlr4::Parser* parser) override;
    antlr4::Token* recoverInline(antlr4::Parser* parser) override;
    void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override;
    void recover(antlr4::Parser* parser, std::exception_ptr error) override;

    // Recovery is over when `recover` returns, so there is no mode to keep track of.
    void reset(antlr4::Parser* /*parser*/) override {}
    void reportMatch(antlr4::Parser* /*parser*/) override {}
    bool inErrorRecoveryMode(antlr4::Parser* /*parser*/) override { return false; }

private:
    void report(antlr4::Parser& parser);
    std::string explain(antlr4::Parser& parser) const;
    std::string explainExpectation(antlr4::Parser& parser) const;
    std::string describe(const Token& token) const;
    bool lineEndsEarly(antlr4::Parser& parser) const;

    FileId file;
    const Sources& sources;
    Diagnostics& diagnostics;
    bool unwinding = false;  // the error has been reported, and is on its way to the rule that recovers
    size_t errors = 0;
};

}  // namespace poly8::syntax
