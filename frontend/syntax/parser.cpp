// Runs the four stages of parsing in turn:
//
//     scanner.hpp              text -> tokens
//     token_roles.hpp          gives each token the kind that lets the grammar decide without looking further
//     grammar/Prog8.g4         tokens -> ANTLR's parse tree, recovering from errors as syntax_errors.hpp says
//     statement_builder.hpp    parse tree -> AST
//
// Only the AST outlives the call.
#include "frontend/syntax/parser.hpp"

#include "frontend/syntax/scanner.hpp"
#include "frontend/syntax/statement_builder.hpp"
#include "frontend/syntax/syntax_errors.hpp"
#include "frontend/syntax/token_roles.hpp"

namespace poly8::syntax {
namespace {

// One level of nesting enters at most this many of the grammar's rules, as in `1 + f(1 + f(x))`: expression, operation,
// operand, chain, suffix and expressions. So the parser refuses only what is past ast::kMaxNesting, and the builder
// makes the exact count.
constexpr size_t kRulesPerLevel = 6;

// The generated parser is recursive descent. This one refuses deep nesting before it can overflow the stack.
class BoundedParser final : public Prog8Parser {
public:
    BoundedParser(TokenStream& tokens, FileId file, Diagnostics& diagnostics)
        : Prog8Parser(&tokens), file(file), diagnostics(diagnostics) {}

    void enterRule(antlr4::ParserRuleContext* context, size_t state, size_t rule) override {
        Prog8Parser::enterRule(context, state, rule);

        // The rules that have ended since the last call are those above the new one's parent.
        while (!activeRules.empty() && activeRules.back() != context->parent) activeRules.pop_back();
        activeRules.push_back(context);

        if (activeRules.size() > kRulesPerLevel * ast::kMaxNesting)
            refuseNesting({file, plain(context->start).begin, plain(context->start).end}, diagnostics);
    }

private:
    FileId file;
    Diagnostics& diagnostics;
    std::vector<const antlr4::tree::ParseTree*> activeRules;  // the innermost last
};

enum class Unit : uint8_t { Module, SubBody };

ast::Statements parse(Span region, Unit unit, const Sources& sources, Arena& arena, Diagnostics& diagnostics) {
    // A user's subs are all parsed, so that an error is found even in one that is never called.
    const SourceFile& file = sources.file(region.file);
    const SubBodies bodies = unit == Unit::Module && file.isLibrary ? SubBodies::Skip : SubBodies::Scan;
    TokenStream tokens(assignRoles(scan(region, bodies, sources, diagnostics), file.text));

    // The builder reads only the grammar's labels, so the rules need no lists of children. SLL, the cheaper prediction,
    // is enough: the one ambiguity is the dangling `else`, and it gives that to the nearest `if`.
    BoundedParser parser(tokens, region.file, diagnostics);
    parser.setBuildParseTree(false);
    parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);

    // ANTLR's own messages would go to the terminal, and speak of the grammar instead of the language.
    parser.removeErrorListeners();
    parser.setErrorHandler(std::make_shared<SyntaxErrors>(region.file, sources, diagnostics));

    StatementBuilder builder(region.file, sources, arena, diagnostics);
    try {
        return unit == Unit::Module ? builder.module(parser.module()) : builder.group(parser.lateBody()->members);
    } catch (const ParseAbandoned&) {
        return {};
    }
}

}  // namespace

ast::Statements parseModule(FileId file, const Sources& sources, Arena& arena, Diagnostics& diagnostics) {
    const Span whole{file, 0, static_cast<uint32_t>(sources.file(file).text.size())};
    return parse(whole, Unit::Module, sources, arena, diagnostics);
}

ast::Statements parseBody(Span body, const Sources& sources, Arena& arena, Diagnostics& diagnostics) {
    return parse(body, Unit::SubBody, sources, arena, diagnostics);
}

}  // namespace poly8::syntax
