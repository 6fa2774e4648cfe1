// The checker resolves names, gives every expression a type, folds constants and enforces the language's rules. It
// reads the syntax tree and builds the checked tree of frontend/program.
//
// The rules are free functions in the folders beside this file, each of which takes a Checker. The class itself has
// only what they share: the current context, the limits, three helpers (a Reporter, a NodeFactory and a NameResolver)
// and a few tables that span the program. Two principles hold in all the rules:
//
// - Everything is resolved on demand. Whatever needs a symbol calls `resolve`, so declarations may come in any order,
//   and the library costs only what is used.
// - A mistake is reported once. The faulty construct gets the error type ("is poisoned"), and every rule passes that on
//   without a word, so no follow-on errors appear.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "frontend/program/program.hpp"
#include "frontend/sema/check.hpp"
#include "frontend/sema/constants/literal_pool.hpp"
#include "frontend/sema/context.hpp"
#include "frontend/sema/generics.hpp"
#include "frontend/sema/names/mentioned_names.hpp"
#include "frontend/sema/names/name_resolver.hpp"
#include "frontend/sema/node_factory.hpp"
#include "frontend/sema/options.hpp"
#include "frontend/sema/reporter.hpp"
#include "frontend/sema/variables/declared_values.hpp"
#include "frontend/sema/variables/start_addresses.hpp"

namespace poly8::sema {

struct CompileTime;
struct ReferenceTable;

// Counts one level of the checker's recursion for as long as it lives. Checker::goDeeper makes one.
class [[nodiscard]] ScopedDepth {
public:
    explicit ScopedDepth(int& counter) : depth(counter) { depth++; }
    ScopedDepth(const ScopedDepth&) = delete;
    ScopedDepth& operator=(const ScopedDepth&) = delete;
    ~ScopedDepth() { depth--; }

private:
    int& depth;
};

class Checker final : public Program {
public:
    Checker(const CheckInputs& given, const MakeGenerics& makeGenerics, Evaluator* runsCode = nullptr);
    ~Checker() override;
    Checker(const Checker&) = delete;
    Checker& operator=(const Checker&) = delete;

    // ---- Requests from lowering: see Program

    bool check(Symbol& symbol) override;
    const Statements* bodyToRun(Sub& sub) override;
    Block* findBlock(std::string_view name) override;
    Symbol* findMember(Scope& scope, std::string_view name) override;

    // ---- Checking on demand

    // Fills in the symbol from its declaration, in that declaration's own context. Does nothing if that has been
    // started, so after a cycle such as `const A = B`, `const B = A` the caller finds a field still null, and must
    // report it.
    void resolve(Symbol& symbol);

    // Resolves the symbol and, if it is a sub, checks its body and those of all the subs nested in it.
    void checkWhole(Symbol& symbol);

    // Does what checking a body leaves for later. It ends the schedule, and each request from lowering.
    void finishPendingWork();

    // ---- Where the checker is

    const Context& context() const { return current; }
    ScopedContext enter(Context inner) { return {current, inner}; }
    bool inLibrary(Span span) const { return moduleOptions.inLibrary(span); }

    // ---- Limits. Past one, these report an error at `span` and return false.

    bool canGoDeeper(Span span);
    ScopedDepth goDeeper() { return ScopedDepth(depth); }
    bool canMakeValues(size_t count, Span span);  // adds `count` expressions or elements to the program's total

    // ---- Report an error, and return the poisoned result for it

    const Expression* fail(Span span, std::string message);
    const Type* failType(Span span, std::string message);

    // ---- The inputs

    const ast::Program& syntax() const { return inputs.syntax; }
    const Sources& sources() const { return inputs.sources; }
    const Machine& machine() const { return inputs.machine; }
    const Settings& settings() const { return inputs.settings; }
    Arena& arena() { return inputs.arena; }

    // The language has tighter limits on such a machine, where an 8-bit index register must reach all of an array.
    bool has16BitAddresses() const { return inputs.machine.pointerSize == 2; }

    // ---- The helpers and tables, each explained in its own header

    Reporter& report() { return reporter; }
    NodeFactory& nodes() { return nodeFactory; }
    NameResolver& names() { return nameResolver; }
    Generics& generics() { return *specializer; }
    bool hasEvaluator() const { return codeRunner != nullptr; }
    Evaluator& evaluator() { return *codeRunner; }
    CompileTime& compileTime() { return *compileTimeState; }

    ModuleOptions& options() { return moduleOptions; }
    LiteralPool& literals() { return literalPool; }
    DeclaredValues& declaredValues() { return valuesOfDeclarations; }
    StartAddresses& startAddresses() { return addressHolders; }
    MentionedNames& mentions() { return mentionedNames; }
    ReferenceTable& references() { return *referenceTable; }

private:
    bool checkSub(Sub& sub, size_t failuresBefore);

    const CheckInputs inputs;
    Context current;
    int depth = 0;
    size_t valueCount = 0;

    ModuleOptions moduleOptions;
    Reporter reporter;
    NodeFactory nodeFactory;
    NameResolver nameResolver;
    LiteralPool literalPool;
    DeclaredValues valuesOfDeclarations;
    StartAddresses addressHolders;
    MentionedNames mentionedNames;
    ReferenceTable* referenceTable = nullptr;  // in the arena
    std::unique_ptr<CompileTime> compileTimeState;
    Evaluator* codeRunner;
    std::unique_ptr<Generics> specializer;
};

}  // namespace poly8::sema
