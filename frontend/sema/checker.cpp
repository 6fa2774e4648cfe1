// Checking on demand. Each symbol records how far it has come, so a request for work that is done, or under way,
// returns at once. Whether a request found a mistake is read from the reporter's count of failures before and after it.
//
// Terms. A *specialization* is a generic sub's copy for one list of types. A *failure* is an error, whether it was
// shown or dropped as a repeat. `alias x = name` gives a second name to a symbol.
#include "frontend/sema/checker.hpp"

#include "frontend/sema/constants/compile_time.hpp"
#include "frontend/sema/constants/runnable_bodies.hpp"
#include "frontend/sema/declarations/aliases.hpp"
#include "frontend/sema/declarations/blocks.hpp"
#include "frontend/sema/declarations/constants.hpp"
#include "frontend/sema/declarations/scopes.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/declarations/subs.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/references/copies.hpp"
#include "frontend/sema/references/reference_table.hpp"
#include "frontend/sema/references/references.hpp"
#include "frontend/sema/services.hpp"
#include "frontend/sema/variables/variables.hpp"
#include "support/internal_error.hpp"

namespace poly8::sema {
namespace {

// The levels of expressions, types and declarations that may be under way at once. The parser bounds the nesting of one
// expression, but not a chain such as `const A = B`, `const B = C`, ..., which could overflow the compiler's own stack.
// Past the limit there is an error.
constexpr int kDeepestCheck = 4000;

// The expressions and array elements of a whole program. Repetition (`[0] * 30000`) and specialization make many from
// little source, so this bounds the checker's time and memory. Past it there is one error, and all else is poisoned.
constexpr size_t kMostValues = 2'000'000;

}  // namespace

Checker::Checker(const CheckInputs& given, const MakeGenerics& makeGenerics, Evaluator* runsCode)
    : Program(given.machine),
      inputs(given),
      moduleOptions(given.sources),
      reporter(given.sources, given.diagnostics, moduleOptions,
               [this](Diagnostic& diagnostic) {
                   // The checker of a condition outside any sub has no generics.
                   if (specializer != nullptr)
                       specializer->explain(diagnostic, explainCopies(*this, diagnostic, current.subject));
               }),
      nodeFactory(given.arena, types, given.machine, moduleOptions, reporter),
      nameResolver(*this),
      literalPool(nodeFactory, types),
      valuesOfDeclarations(*this),
      referenceTable(given.arena.make<ReferenceTable>()),
      compileTimeState(std::make_unique<CompileTime>()),
      codeRunner(runsCode),
      specializer(makeGenerics(CheckerServices(*this))) {
    reporter.reportOnceWhere([this](Span span) { return compileTimeState->allowanceAt(span) != nullptr; });
}

Checker::~Checker() = default;

bool Checker::check(Symbol& symbol) {
    const size_t failuresBefore = reporter.failureCount();
    resolve(symbol);
    if (symbol.is(SymbolKind::Sub)) return checkSub(symbol.as<Sub>(), failuresBefore);

    if (symbol.is(SymbolKind::Block)) checkBlockItems(*this, symbol.as<Block>());
    finishPendingWork();
    if (reporter.failureCount() != failuresBefore) return false;

    // A variable that an earlier request found faulty adds no failure to this one, so its type must tell: it is the
    // error type.
    return !symbol.is(SymbolKind::Variable) || !symbol.as<Variable>().type->isError();
}

// The verdict is stored in the sub, since its body is checked only once.
bool Checker::checkSub(Sub& sub, size_t failuresBefore) {
    if (sub.checking != Progress::Done) {
        checkBody(*this, sub);
        finishPendingWork();
        sub.isFaulty = reporter.failureCount() != failuresBefore;
    }
    return !sub.isFaulty;
}

const Statements* Checker::bodyToRun(Sub& sub) { return runnableBody(*this, sub); }

Block* Checker::findBlock(std::string_view name) {
    Block* block = nameResolver.blockNamed(name);
    if (block != nullptr) resolve(*block);
    return block;
}

Symbol* Checker::findMember(Scope& scope, std::string_view name) {
    declareMembers(*this, scope);
    const auto found = scope.byName.find(name);
    if (found == scope.byName.end()) return nullptr;

    Symbol* member = found->second;
    resolve(*member);
    if (!member->is(SymbolKind::Alias)) return member;

    // An alias for a field, `alias x = player.x`, stands for no symbol.
    const Alias& alias = member->as<Alias>();
    return alias.fields.empty() ? alias.target : nullptr;
}

void Checker::resolve(Symbol& symbol) {
    if (symbol.resolution != Progress::NotStarted) return;
    symbol.resolution = Progress::Started;
    // If the compiler itself fails, its report names this position.
    noteProgress(symbol.span);

    // The depth is counted here, and tested wherever a declaration leads on to an expression, a type or an alias.
    const ScopedDepth deeper = goDeeper();
    const ScopedContext atDeclaration = enter(Context::ofDeclaration(symbol));
    switch (symbol.kind) {
        case SymbolKind::Block: declareMembers(*this, symbol.as<Block>()); break;
        case SymbolKind::Sub: resolveSub(*this, symbol.as<Sub>()); break;
        case SymbolKind::Variable:
            if (symbol.as<Variable>().role == Variable::Role::Reference)
                resolveReference(*this, symbol.as<Variable>());
            else
                resolveVariable(*this, symbol.as<Variable>());
            break;
        case SymbolKind::Constant: resolveConstant(*this, symbol.as<Constant>()); break;
        case SymbolKind::Label:
        case SymbolKind::Enum: break;  // its type is made with its members
        case SymbolKind::Struct: resolveStruct(*this, symbol.as<Struct>()); break;
        case SymbolKind::DistinctType: resolveDistinctType(*this, symbol.as<DistinctType>()); break;
        case SymbolKind::Alias: resolveAlias(*this, symbol.as<Alias>()); break;
        case SymbolKind::GenericSub:
        case SymbolKind::GenericStruct:
        case SymbolKind::Overload: specializer->checkDeclaration(symbol); break;
    }

    symbol.resolution = Progress::Done;
}

void Checker::checkWhole(Symbol& symbol) {
    resolve(symbol);
    if (!symbol.is(SymbolKind::Sub)) return;

    Sub& sub = symbol.as<Sub>();
    const size_t failuresBefore = reporter.failureCount();
    checkBody(*this, sub);
    // The body may have been checked before, and then adds no failure here. That verdict is kept.
    sub.isFaulty |= reporter.failureCount() != failuresBefore;

    for (Symbol* member : sub.members) checkWhole(*member);
}

void Checker::finishPendingWork() {
    // An evaluation lowers code in the middle of checking, and what is queued may need the constant that it is for.
    if (compileTimeState->depth != 0) return;

    // Each kind of body may ask for more of the other.
    do specializer->checkQueued();
    while (checkNextCopy(*this));

    // `memory("name")` may come before the `memory("name", size, alignment)` that gives the block its size, so a block
    // without one is a mistake only at the end.
    for (const Variable* block : literalPool.takeNewMemoryBlocks())
        if (block->type->length == 0)
            reporter.error(block->span,
                           "no memory(name, size, alignment) reserves the memory block " + inQuotes(block->name));
}

bool Checker::canGoDeeper(Span span) {
    if (depth < kDeepestCheck) return true;
    reporter.error(span, "this is needed by a chain of declarations and expressions more than " +
                             std::to_string(kDeepestCheck) + " deep; declare things before their uses");
    return false;
}

bool Checker::canMakeValues(size_t count, Span span) {
    // Only the request that crosses the limit reports it. A `count` of 0 asks whether that has happened.
    const bool wasWithinLimit = valueCount <= kMostValues;
    valueCount += count;
    if (valueCount <= kMostValues) return true;

    if (wasWithinLimit)
        reporter.limitError(span, "the program has more than the limit of " + counted(kMostValues, "expression") +
                                      " and array elements");
    return false;
}

const Expression* Checker::fail(Span span, std::string message) {
    reporter.error(span, std::move(message));
    return nodeFactory.poison(span);
}

const Type* Checker::failType(Span span, std::string message) {
    reporter.error(span, std::move(message));
    return types.error();
}

}  // namespace poly8::sema
