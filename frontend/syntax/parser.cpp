// Runs the stages in turn: scanner, token roles, ANTLR's parser, AST builder.
#include "frontend/syntax/parser.hpp"

#include "frontend/syntax/scanner.hpp"
#include "frontend/syntax/statement_builder.hpp"
#include "frontend/syntax/syntax_errors.hpp"
#include "frontend/syntax/token_roles.hpp"

namespace poly8::syntax {
namespace {

// One level of nesting takes at most this many rules, as in f(f(x)): expression, operation, operand, chain, suffix,
// expressions.
constexpr size_t kRulesPerLevel = 6;

// Refuses deep nesting before it can overflow the stack.
class BoundedParser final : public Prog8Parser {
public:
    BoundedParser(TokenStream& tokens, FileId file, Diagnostics& diagnostics)
        : Prog8Parser(&tokens), file(file), diagnostics(diagnostics) {}

    void enterRule(antlr4::ParserRuleContext* context, size_t state, size_t rule) override {
        Prog8Parser::enterRule(context, state, rule);
        while (!active.empty() && active.back() != context->parent) active.pop_back();
        active.push_back(context);
        if (active.size() > kRulesPerLevel * ast::kMaxNesting)
            refuseNesting({file, plain(context->start).begin, plain(context->start).end}, diagnostics);
    }

private:
    FileId file;
    Diagnostics& diagnostics;
    std::vector<const antlr4::tree::ParseTree*> active;
};

ast::Statements parse(Span region, bool isModule, const Sources& sources, Arena& arena, Diagnostics& diagnostics) {
    const SourceFile& file = sources.file(region.file);
    TokenStream tokens(assignRoles(scan(region, isModule && file.isLibrary, sources, diagnostics), file.text));
    BoundedParser parser(tokens, region.file, diagnostics);
    parser.setBuildParseTree(false);  // the builder reads only the grammar's labels
    parser.removeErrorListeners();
    parser.setErrorHandler(std::make_shared<SyntaxErrors>(region.file, sources, diagnostics));
    parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
    StatementBuilder builder(region.file, sources, arena, diagnostics);
    try {
        return isModule ? builder.module(parser.module()) : builder.group(parser.lateBody()->members);
    } catch (const ParseAbandoned&) {
        return {};
    }
}

}  // namespace

ast::Statements parseModule(FileId file, const Sources& sources, Arena& arena, Diagnostics& diagnostics) {
    return parse({file, 0, static_cast<uint32_t>(sources.file(file).text.size())}, true, sources, arena, diagnostics);
}

ast::Statements parseBody(Span body, const Sources& sources, Arena& arena, Diagnostics& diagnostics) {
    return parse(body, false, sources, arena, diagnostics);
}

}  // namespace poly8::syntax
