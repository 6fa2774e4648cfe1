// The checker: the state of one program, and the operations that its files share, grouped by the file that has them.
// Everything is resolved on demand, so declarations may come in any order and the library costs only what is used.
// A faulty construct gives the error type, which silences every error that would follow from it.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "frontend/program/program.hpp"
#include "frontend/sema/encoding.hpp"
#include "frontend/sema/generics.hpp"
#include "machine/settings.hpp"
#include "support/arena.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

// Past each of these there is an error.
constexpr int kDeepestCheck = 4000;  // expressions, types and the declarations that they need, one inside the other
constexpr size_t kMostValues = 2'000'000;  // expressions and array elements in all; 32 characters count as one

// Later errors get no "did you mean", which looks at every name in sight.
constexpr size_t kMostSuggestions = 100;

// What a module's directives, or a block's, say about the declarations in it.
struct Options {
    bool isLibrary = false;
    bool privateSymbols = false;
    bool noSymbolPrefixing = false;
    bool ignoreUnused = false;
    bool merge = false;
    Encoding encoding = Encoding::Iso;
};

// Where the checker stands.
struct Context {
    Symbol* subject = nullptr;  // what is being checked
    Scope* scope = nullptr;     // where names are looked up
    bool inLoop = false;
    bool inDefer = false;
    bool needsConstant = false;  // so calls of the library's pure subs are folded
    uint32_t copies = 0;         // the product of the enclosing `unroll` counts; 0 outside any
};

// What a dotted name stands for: a symbol, perhaps followed by fields, or a builtin function.
struct Found {
    Symbol* symbol = nullptr;  // resolved, and never an alias
    size_t partsUsed = 0;
    std::string_view builtin;
    std::vector<std::string_view> fields;  // that an alias puts between the symbol and the name's remaining parts

    bool failed() const { return symbol == nullptr && builtin.empty(); }
};

// The loops whose own variable hides a name of an outer scope.
struct HidingLoops {
    const Symbol* hidden = nullptr;
    std::vector<Span> loops;  // in source order
};

// The nearest of the names that it is shown to one that is misspelt.
class Suggestion {
public:
    explicit Suggestion(std::string_view misspelt) : wanted(misspelt) {}
    bool isWanted() const { return !wanted.empty(); }
    void consider(std::string_view candidate);
    void considerMembers(const Scope& scope, bool (*isCandidate)(const Symbol&));
    std::string text() const;  // "; did you mean 'x'?", or nothing

private:
    std::string_view wanted;
    std::string_view best;
    size_t bestDistance = SIZE_MAX;
};

std::string inQuotes(std::string_view text);
std::string counted(size_t count, std::string_view noun);  // "1 argument", "2 arguments"
std::string_view describe(const Symbol& symbol);           // "a variable"
ast::Path pathOf(const ast::Expression& expression);       // empty unless it is a name, perhaps dotted
std::string dotted(std::span<const ast::Identifier> path);
std::vector<const ast::Statements*> nestedBodies(const ast::Statement& statement);  // in the same scope
bool isArrayLiteral(const ast::Expression& expression);                             // `[1, 2]`, `[0] * 8`, `1 to 9`
bool hasCodeAddress(const Symbol& symbol);                                          // a sub, a label or a block
bool isBuiltin(std::string_view name);
void suggestBuiltins(Suggestion& suggestion);
class Checker final : public Program {
public:
    Checker(ast::Program& parsed, const Sources& texts, const Machine& target, Settings& chosen, Arena& storage,
            Diagnostics& found);

    // Stands in another place until it is destroyed.
    class Visit {
    public:
        Visit(Checker& visitor, Context place) : checker(visitor), outer(std::exchange(visitor.context, place)) {}
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit() { checker.context = outer; }

    private:
        Checker& checker;
        Context outer;
    };

    // checker.cpp
    void checkUserCode(bool needsStart, bool wholeLibrary);
    bool check(Symbol& symbol) override;
    Block* findBlock(std::string_view name) override;
    Symbol* findMember(Scope& scope, std::string_view name) override;
    void resolve(Symbol& symbol);
    void checkWhole(Symbol& symbol);  // with everything nested in it
    Diagnostic& error(Span span, std::string message);
    Diagnostic& warning(Span span, std::string message);  // dropped in the library
    void repeatError() { failures++; }                    // a mistake that was reported makes this faulty too
    const Expression* fail(Span span, std::string message);
    bool canGoDeeper(Span span);                  // false, with an error, at the limit
    bool canMakeValues(size_t count, Span span);  // likewise
    Suggestion suggestionFor(std::string_view misspelt) const {
        return Suggestion(failures < kMostSuggestions ? misspelt : "");
    }
    bool inLibrary(Span span) const { return optionsAt(span).isLibrary; }
    const Options& optionsAt(Span span) const;
    std::string_view keep(std::string text) { return keptTexts.emplace_back(std::move(text)); }
    std::string excerpt(Span span) const;  // quoted, and cut if it is long

    template <typename Derived, typename... Arguments>
    Derived& newSymbol(std::string_view name, Span span, Scope* parent, Arguments... arguments) {
        Derived& symbol = *arena.make<Derived>(arguments...);
        initialize(symbol, name, span, parent);
        return symbol;
    }
    template <typename Node>
    Node& newStatement(Span span) {
        Node& statement = *arena.make<Node>();
        statement.span = span;
        return statement;
    }

    // directives.cpp
    void applyModuleDirectives();
    Options blockOptions(const ast::Block& part, Block& block);
    const Statement* checkDirective(const ast::Directive& directive);  // null if it leaves no statement

    // declare.cpp
    void declareBlocks();
    void declareMembers(Scope& scope);
    void checkItems(Block& block);

    // names.cpp
    Symbol* lookUp(std::string_view name) const;  // in the enclosing scopes; not resolved
    Found find(std::span<const ast::Identifier> path);
    Found findCallee(const ast::Path& path);
    Symbol* findSymbol(std::span<const ast::Identifier> path);  // the whole path must name it; null after an error
    Symbol* findCodeLocation(const ast::Expression& name);      // a sub or a label; null after an error
    Symbol* peek(std::span<const ast::Identifier> path);        // like findSymbol, but reports nothing
    bool namesCode(const ast::Expression& written);
    void resolveAlias(Alias& alias);

    // type_names.cpp
    const Type* elementType(const ast::TypeName& written);  // without its brackets; `str` is ^^ubyte
    const Type* scalarType(const ast::TypeName& written, std::string_view role);
    bool reportEnumAsType(const Scope& scope, const ast::Identifier& name);  // false if the scope has no such enum
    Symbol* symbolOfType(const ast::TypeName& written);                      // null after an error
    Symbol* genericStructNamed(const ast::TypeName& written);                // which takes these arguments; likewise
    const Type* typeNamed(Symbol& symbol, Span span);
    bool requireScalar(const Type* type, Span span, std::string_view role);
    void requireFloats(const Type* type, Span span);
    uint32_t sizeOfType(const Type* type);
    const Field* findField(const Type* structType, std::string_view name, Span span);
    void resolveStruct(Struct& declared);
    void resolveDistinctType(DistinctType& declared);

    // variables.cpp
    void resolveVariable(Variable& variable);
    void resolveConstant(Constant& constant);
    void checkDeclaration(const ast::Variables& declaration, Statements& code);
    bool applyZeroPageTag(Variable& variable, const ast::Identifier& tag);

    // static_data.cpp
    const Expression* checkText(const ast::Expression& literal);
    const Expression* stringLiteral(std::string characters, Span span);
    const Expression* arrayLiteral(const ast::Expression& literal, const Type* wanted);
    const Expression* structLiteral(const ast::Expression& literal, const Type* pointerType);
    const Expression* memoryBlock(const ast::Expression& call, const ast::Expressions& arguments);
    std::optional<uint32_t> literalLength(const ast::Expression& literal);
    Expressions arrayElements(const ast::Expression& literal, const Type*& element);  // infers a null `element`
    const Expression* staticValue(const Expression* value);
    const Type* arrayType(const Type* element, int64_t length, bool isSplit, uint32_t columns, Span span);

    // subs.cpp
    void resolveSub(Sub& sub);
    void checkBody(Sub& sub);
    const ast::Statements& bodyOf(const ast::Sub& sub);

    // nodes.cpp
    Expression* node(ExpressionKind kind, const Type* type, Span span, Expressions operands = {});
    Expression* copy(const Expression* original) { return arena.make<Expression>(*original); }
    const Expression* faulty(Span span) { return node(ExpressionKind::Error, types.error(), span); }
    Expression* integer(int64_t value, const Type* type, Span span);
    Expression* number(int64_t value, Span span);  // as if it were a decimal literal
    const Expression* real(double value, Span span, Literal literal);
    const Expression* variable(Variable& symbol, Span span);
    const Expression* builtin(Builtin which, const Type* type, Span span, Expressions operands);
    const Expression* result(size_t index, const Type* type, Span span);
    Expression* combine(Operator op, const Type* type, const Expression* left, const Expression* right);

    // open_values.cpp. What is not open passes through unchanged.
    const Expression* leaveOpen(OpenValue open, const Type* type, Span span);
    const Expression* settle(const Expression* value, Receivers receivers);
    Expressions settleTogether(Expressions operands, const Type* receiver = nullptr);  // each adapts to the others
    // Likewise, but while all the operands adapt, their combination stays open.
    const Expression* passReceiverOn(const Expressions& operands, Span span, const Combiner& combine);

    // expressions.cpp. `wanted` only gives lists and open values their type: nothing is converted to it.
    const Expression* value(const ast::Expression& written, const Type* wanted = nullptr);
    const Expression* openValue(const ast::Expression& written, const Type* wanted = nullptr);  // which must be settled
    const Expression* item(const ast::Expression& written, const Type* wanted);  // of a list, or an argument
    const Expression* converted(const ast::Expression& written, const Type* type);
    const Expression* condition(const ast::Expression& written);
    const Expression* valueOf(Symbol& symbol, Span span);
    std::optional<int64_t> constantInteger(const ast::Expression& written, std::string_view role);
    std::optional<int64_t> constantInRange(const ast::Expression& written, std::string_view role, int64_t lowest,
                                           int64_t highest);
    std::optional<std::vector<int64_t>> constantRange(const ast::Expression& range);
    bool requireDirection(int64_t first, int64_t last, int64_t step, Span span);

    // places.cpp
    const Expression* withFields(const Found& found, const ast::Path& path, Span span);
    const Expression* checkName(const ast::Expression& written);
    const Expression* checkIndex(const ast::Expression& written);
    const Expression* checkAddressOf(const ast::Expression& written);
    const Expression* field(const Expression* base, std::string_view name, Span span);
    const Expression* dereference(const Expression* pointer, Span span);
    const Expression* memoryAt(const Expression* address, const Type* type, Span span);
    const Expression* target(const ast::Expression& written);

    // conversions.cpp
    bool converts(const Expression* from, const Type* to);
    const Expression* convert(const Expression* from, const Type* to);          // implicitly
    const Expression* cast(const Expression* from, const Type* to, Span span);  // with `as`
    const Expression* coerce(const Expression* from, const Type* to);           // any scalar to any, with no check
    const Expression* decay(const Expression* from);                            // an array becomes its address
    const Expression* asDeclared(const Expression* from);                       // a `const long` becomes a long
    const Expression* toAddress(const Expression* from);
    const Expression* toInteger(const Expression* from, std::string_view role);  // an address becomes a number
    const Type* addressInteger() const { return types.integer(machine.pointerSize, false); }

    // distinct_advice.cpp
    std::string spellingOf(const Type& distinct) const;                                // as it is named from here
    std::string adviceForNumber(const Expression& value, const Type& distinct) const;  // "; write ...", or nothing

    // operators.cpp, containment.cpp
    const Expression* checkPrefix(const ast::Expression& written);
    const Expression* checkBinary(const ast::Expression& written);
    const Expression* checkContainment(const ast::Expression& written);
    const Expression* binary(Operator op, const Expression* left, const Expression* right, Span span);
    const Type* commonType(const Expression* left, const Expression* right);  // of numbers; null if there is none
    const Type* commonType(Expressions operands);

    // calls.cpp, generic_calls.cpp, builtins.cpp, comparisons_in_lists.cpp
    const Expression* checkCall(const ast::Expression& written, const Receivers& receivers = {});  // of its results
    const Expression* openCall(const ast::Expression& written);
    const Expression* callGeneric(Symbol& generic, const ast::Expression& written, const ast::Expressions& arguments);
    const Expression* checkBuiltin(std::string_view name, const ast::Expression& written,
                                   const ast::Expressions& arguments);
    const Expression* call(Sub& sub, Expressions arguments, Span span);
    std::vector<const Type*> resultsOf(const Expression& expression) const;
    ast::Expressions listItems(std::span<ast::Expression* const> written);

    // assertions.cpp
    void keepEffects(const Expression& assertion, Span span, Statements& code);

    // extents.cpp
    void readExtents(Sub& sub);
    void readExtents(Struct& declared);
    void readExtents(std::span<const ast::ExtentTag> tags, std::span<const Field> siblings, size_t address,
                     std::vector<Extent>& extents);
    void noteStartValue(const Statement& initializer);  // of a scalar's declaration
    void findChangedAddresses();

    // library_folding.cpp
    const Expression* foldLibraryCall(Sub& sub, const Expressions& arguments, Span span);  // null if it is no constant

    // statements.cpp, assignments.cpp, loops.cpp
    Statements checkStatements(const ast::Statements& written);
    void checkAssignment(const ast::Assignment& written, Statements& code);
    void assignEach(const Expressions& targets, const ast::Expressions& values, Span span, Statements& code);
    const Statement* assignment(const Expression* place, const Expression* newValue, Span span);
    void addCall(const Expression* call, Span span, Statements& code);  // as a statement
    void checkReturn(const ast::Return& written, Statements& code);
    void checkFor(const ast::For& written, Statements& code);
    const Type* loopVariableType(const ast::For& written);
    void refuseOutsideItsLoops(const Symbol& named, Span use);
    Statements checkLoopBody(const ast::Statements& written);

    // traps.cpp
    void warnIfWidenedLate(const Expression* from, const Type* to);
    void warnIfForegone(Operator op, const Expression* left, const Expression* right, Span span);

    // unused.cpp
    void mentionNamesIn(Span assembly);
    void warnAboutUnused();

    ast::Program& syntax;
    const Sources& sources;
    const Machine& machine;
    Settings& settings;
    Arena& arena;
    Diagnostics& diagnostics;
    std::unique_ptr<Generics> generics;

    Context context;
    bool floatsEnabled = false;
    std::vector<Options> fileOptions;  // by FileId
    std::unordered_map<std::string_view, Block*> blocksByName;
    std::unordered_map<std::string_view, Constant*> machineConstants;  // seen by the library
    std::unordered_map<std::string_view, Variable*> stringLiterals;    // by their made-up names
    std::unordered_map<std::string_view, Variable*> memoryBlocks;
    std::vector<const Variable*> newMemoryBlocks;  // since the last request
    std::unordered_map<const ast::Variables*, ast::Expressions> declaredValues;
    std::unordered_set<const ast::Variables*> sharedDeclarations;  // a block's `ubyte a, b = f()`, once it is begun
    std::set<std::pair<const Scope*, std::string_view>> unknownNames;
    std::unordered_map<const Scope*, uint32_t> literalCounts;
    std::unordered_map<const Symbol*, HidingLoops> hidingLoops;  // by the loops' variable
    std::unordered_set<std::string_view> mentioned;  // by assembly or by generics, which may never be checked
    std::vector<Variable*> addressHolders;           // those with a startAddress
    bool includesAssembly = false;

private:
    const Expression* checkExpression(const ast::Expression& written, const Type* wanted);
    void initialize(Symbol& symbol, std::string_view name, Span span, Scope* parent);
    Diagnostic& report(Severity severity, Span span, std::string message);
    void findStart(bool needsStart);
    void finishRequest();

    uint32_t symbolCount = 0;
    int depth = 0;          // of the declarations and expressions that are being checked, one inside the other
    size_t valueCount = 0;  // expressions and elements made so far
    bool hasTooManyValues = false;
    size_t failures = 0;  // counts repeated errors too
    std::deque<std::string> keptTexts;
    std::set<std::tuple<FileId, uint32_t, std::string>> reported;
    Diagnostic dropped;
};

}  // namespace poly8::sema
