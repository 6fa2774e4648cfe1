// A variable gets its type before its value is looked at. So values may hold each other's addresses, as in
// `uword a = &b`, `uword b = &a`, and only a type that depends on itself is a cycle.
//
// Terms:
// - A *static* value is a constant, or an address that is fixed once the program is laid out, so it can be data in the
//   image.
// - A *split* array of words has all its low bytes first, and then all its high bytes.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - To *resolve* a symbol is to fill in its type, value or signature from its declaration, which is done on first use.
// - An *Unpack* is one statement that evaluates a value once and assigns to several targets. `assignEach` makes the
//   statements for a list of targets; after an error there may be none.
#include "frontend/sema/variables/variables.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/constants/constant_data.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/constants/evaluation.hpp"
#include "frontend/sema/constants/text.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/statements/assignments.hpp"
#include "frontend/sema/statements/loops.hpp"

namespace poly8::sema {
namespace {

// Two things are learnt from the statement that gives a scalar its declared value. Neither changes what the program
// does.
// - `startAddresses` records the storage that the variable points to. After `ubyte[4] row` and `uword p = &row`,
//   lowering can then refuse `sys.memset(p, 8, 0)`, whose count of bytes is more than `row` has.
// - If that storage is a struct instance, it gets a name for the listing.
void noteInitializer(Checker& checker, const Statement& initializer) {
    checker.startAddresses().noteInitializer(initializer);
    if (initializer.kind != StatementKind::Assignment) return;

    const auto& assignment = initializer.as<Assignment>();

    // With `^^Enemy boss = ^^Enemy : [...]`, the instance is listed under the name of `boss`.
    checker.literals().nameInstanceAfter(*assignment.target->symbol, *assignment.value);
}

// For a block's scalar or struct. A static value becomes data, which needs no code and is there before any initializer
// runs. Any other becomes a statement that runs at start-up.
void storeInitializer(Checker& checker, Variable& variable, const Statement& initializer) {
    const bool isAssignment = initializer.kind == StatementKind::Assignment;
    const Expression* value = isAssignment ? foldConstantData(checker, initializer.as<Assignment>().value) : nullptr;
    if (value != nullptr && isStatic(*value))
        variable.data = {value};
    else
        variable.initializer = &initializer;
}

// A scalar or a struct, as opposed to an array or a string.
bool isAssignedWhole(const Type& type) { return type.isScalar() || type.is(TypeKind::Struct); }

bool isPlainStr(const ast::TypeName& written) {
    return written.base == ast::BaseType::Str && written.pointerDepth == 0 && written.dimensions.empty();
}

// Whether an address is built on a memory-mapped variable that is still being resolved, as in `&ubyte a = &b`,
// `&ubyte b = &a`.
bool needsUnfinishedAddress(const Expression& address) {
    if (!address.is(ExpressionKind::Variable))
        return std::ranges::any_of(address.operands, [](const auto* each) { return needsUnfinishedAddress(*each); });

    const auto& other = address.symbol->as<Variable>();
    return other.role == Variable::Role::Mapped && other.resolution != Progress::Done;
}

// Resolves one name of a declaration.
class VariableResolver {
public:
    VariableResolver(Checker& owner, Variable& resolved)
        : checker(owner), types(owner.types), variable(resolved), declaration(resolved.syntax->as<ast::Variables>()) {}

    void resolveType() {
        initial = checker.declaredValues().ofName(declaration, variable);

        // The role comes before the type, since being mapped keeps an array from being split.
        if (declaration.storage == ast::Storage::Mapped) variable.role = Variable::Role::Mapped;
        applyTags(checker, variable, declaration);

        variable.type = declaration.type != nullptr ? declaredType(*declaration.type) : inferredType();
        requireFloats(checker, variable.type, declaration.type != nullptr ? declaration.type->span : variable.span);
    }

    // A string has got its bytes together with its type, whose length they give.
    void resolveValue() {
        if (variable.type->isError() || variable.type->isString) return;

        if (isMapped())
            mapToAddress();
        else if (isAssignedWhole(*variable.type) && !variable.isConstant)
            initializeWhole();
        else if (initial != nullptr)
            fillData();
    }

private:
    bool isMapped() const { return variable.role == Variable::Role::Mapped; }

    // `ubyte a, b = f()`, as opposed to `ubyte a, b = 1, 2`.
    bool sharesOneValue() const { return declaration.names.size() > 1 && declaration.values.size() == 1; }

    // ---- The type

    // A split array has all its low bytes, then all its high bytes, so that a 6502 can index 256 words without doubling
    // the index. A memory-mapped array describes memory as something else has laid it out.
    Layout layoutFor(const Type* element) const {
        if (hasNoSplitTag(declaration) || isMapped()) return Layout::Packed;
        if (element->is(TypeKind::Struct)) return Layout::Fields;
        return checker.machine().splitsWordArrays() && element->scalarSize == 2 ? Layout::Split : Layout::Packed;
    }

    // Only a plain `str` is a string with bytes of its own. In `str[] names` it is a pointer.
    const Type* declaredType(const ast::TypeName& written) {
        if (isPlainStr(written)) return readString();

        const bool isArray = !written.dimensions.empty();
        const Type* element = elementType(checker, written);
        if (!requireValue(checker, element, written.span, isArray ? "an element" : "a variable")) return types.error();
        return isArray ? declaredArrayType(written, element) : element;
    }

    // `str name = "ada"` gets its own copy of the literal's bytes, since programs change such strings.
    const Type* readString() {
        if (isMapped()) return checker.failType(variable.span, "a str cannot be memory-mapped");
        if (initial == nullptr)
            return checker.failType(variable.span, "the str " + inQuotes(variable.name) + " needs a text");

        const Expression* text = evaluateText(checker, *initial);
        if (text->isError()) return types.error();
        if (!isConstantText(*text))
            return checker.failType(initial->span, "a str starts as a string literal; a ^^ubyte can point to any text");

        variable.bytes = text->symbol->as<Variable>().bytes;
        return text->type;
    }

    // `ubyte[8] row`, `ubyte[4][8] grid`, or `ubyte[] table = [1, 2]`. Two dimensions make one flat array, row after
    // row.
    const Type* declaredArrayType(const ast::TypeName& written, const Type* element) {
        if (written.dimensions.size() > 2) return checker.failType(written.span, "an array has at most two dimensions");
        if (hasListedElements() && !isArrayLiteral(*initial))
            return checker.failType(initial->span, "an array starts as a list or a range, such as [0] * 8");

        const std::optional<int64_t> first = lengthOfDimension(written, 0);
        if (!first) return types.error();
        ArrayShape shape{.length = *first, .layout = layoutFor(element)};

        if (written.dimensions.size() == 2) {
            const std::optional<int64_t> columns = lengthOfDimension(written, 1);
            if (!columns) return types.error();

            // Each length is at most kNoUpperBound, which is INT32_MAX. So the product fits the 64 bits of `length`,
            // where arrayType checks it, and `columns` fits 32.
            shape.length *= *columns;
            shape.columns = static_cast<uint32_t>(*columns);
        }
        return arrayType(checker, element, shape, variable.span);
    }

    // The value of a memory-mapped array is its address, and no list.
    bool hasListedElements() const { return initial != nullptr && !isMapped(); }

    // Empty brackets take the length of the list, which cannot tell two dimensions apart. Nothing after an error.
    std::optional<int64_t> lengthOfDimension(const ast::TypeName& written, size_t dimension) {
        if (const ast::Expression* length = written.dimensions[dimension])
            return constantInRange(checker, *length, "an array's length", 1, kNoUpperBound);
        if (hasListedElements() && written.dimensions.size() == 1) return literalLength(checker, *initial);

        checker.report().error(written.span, "the array " + inQuotes(variable.name) + " needs a length");
        return std::nullopt;
    }

    // `var x = value`. The value is checked here only for its type, and again when it is stored.
    const Type* inferredType() {
        if (declaration.values.empty())
            return checker.failType(variable.span,
                                    "'var' needs a value to take the type of " + inQuotes(variable.name) + " from");
        if (initial == nullptr) return types.error();  // the numbers of names and values differ, which was reported

        // In `var a, b = x < y, z > (w)` the parser sees one value: the call `x<y, z>(w)` of a generic. If `x` is no
        // generic, `declaredValues` splits that into two comparisons, one for each name. So the names share a call only
        // if `initial` is still the very node that the parser made.
        const bool sharesOneCall =
            sharesOneValue() && initial == declaration.values[0] && initial->kind == ast::ExpressionKind::Call;
        if (sharesOneCall)
            if (const Type* type = typeOfOwnResult()) return type;
        // `asDeclared` makes a `const long` a long again; in a calculation it has the smallest type for its value.
        return typeOfValue(*asDeclared(checker, checkValue(checker, *initial)));
    }

    // In `var laps, rest = divmod(a, b)` each name takes one result. Null if the call does not have several.
    const Type* typeOfOwnResult() {
        const std::vector<const Type*> results = resultsOf(checker, *checkCall(checker, *initial));
        if (results.size() <= 1) return nullptr;
        if (results.size() == declaration.names.size()) return results[positionIn(declaration, variable)];

        return checker.failType(declaration.span, counted(declaration.names.size(), "name") + " cannot take " +
                                                      counted(results.size(), "value"));
    }

    const Type* typeOfValue(const Expression& value) {
        const Type* type = value.type;

        // Literals give a string or an array of the variable's own. Another `str` variable is only pointed to.
        if (isStringLiteral(value) || (variable.isConstant && isConstantText(value))) return readString();
        if (type->isString) return types.text();
        if (type->is(TypeKind::Array) && isArrayLiteral(*initial))
            return arrayType(checker, type->element, {.length = type->length, .layout = layoutFor(type->element)},
                             variable.span);

        // `var n = 300 / 2` is a ubyte, although the quotient is as wide as 300. `var n = $0001`, a Wide literal, is
        // still a uword. A constant with `Literal::No`, such as a cast, has a type of its own.
        if (value.is(ExpressionKind::Integer) && value.literal != Literal::No)
            return smallestType(types, value.integer, value.integer, value.literal == Literal::Wide ? 2 : 1);

        // `var b = a` copies `a`, and no array can be copied. "a copy" is the subject of the message, as in "a copy
        // cannot have the array type ...".
        return requireValue(checker, type, initial->span, "a copy") ? type : types.error();
    }

    // ---- The value

    // A variable with a faulty address is poisoned as a whole, so nothing ever follows a cycle of addresses.
    void mapToAddress() {
        if (initial == nullptr) {
            variable.type = checker.failType(variable.span, "a memory-mapped variable needs an address");
            return;
        }

        const Expression* address = staticAddress(checker, *initial);
        if (address->isError())
            variable.type = types.error();
        else if (needsUnfinishedAddress(*address))
            variable.type =
                checker.failType(initial->span, "the address of " + inQuotes(variable.name) + " depends on itself");
        else
            variable.address = address;
    }

    // For an array, and for a `const` struct.
    void fillData() {
        const ScopedContext folding = checker.enter(checker.context().forConstant());
        if (variable.type->is(TypeKind::Struct)) {
            variable.data = {staticData(checker, checkConverted(checker, *initial, variable.type))};
            return;
        }

        variable.data = checkArrayItems(checker, *initial, variable.type, inQuotes(variable.name));
        for (const Expression*& value : variable.data) {
            value = staticData(checker, value);
            checker.literals().nameInstanceAfter(variable, *value);
        }
    }

    void initializeWhole() {
        const bool isLocal = variable.parent->is(SymbolKind::Sub);

        // Prog8 clears a sub's scalars on each entry, but for those with an initial value and those marked @dirty.
        variable.isClearedOnEntry = isLocal && declaration.values.empty() && !variable.isDirty;
        if (initial == nullptr) return;

        // `@dirty` asks that no code sets the scalar first, which a value contradicts. An array or a string may have
        // both: its value is data in the image, which no code sets or clears, so the tag takes nothing from it.
        if (variable.isDirty) checker.report().error(variable.span, "a @dirty variable cannot have an initial value");

        // A local's value is assigned where its declaration stands, by checkLocalDeclaration.
        if (isLocal) return;
        if (sharesOneValue()) return initializeAllNames();

        Statements code;
        assignEach(checker, {checker.nodes().variable(variable, variable.span)},
                   {const_cast<ast::Expression*>(initial)}, declaration.span, code);
        if (code.empty()) return;
        storeInitializer(checker, variable, *code[0]);
        noteInitializer(checker, *code[0]);
    }

    // A block's `ubyte a, b = f()` must call f once, so the first name to be resolved makes the initializer for all.
    // claimSharedValue is true only for that first one, which also stops the recursion when its siblings are resolved
    // below.
    void initializeAllNames() {
        if (!checker.declaredValues().claimSharedValue(declaration)) return;

        Expressions targets;
        for (const ast::Identifier& name : declaration.names) {
            Symbol* sibling = variable.parent->byName.at(name.text);
            if (sibling->span != name.span) return;  // it is declared twice, which was reported
            checker.resolve(*sibling);
            targets.push_back(valueOfSymbol(checker, *sibling, name.span));
        }
        if (anyPoisoned(targets)) return;

        // A static value gives one assignment for each name, and any other value one Unpack that they all share.
        Statements code;
        assignEach(checker, targets, declaration.values, declaration.span, code);
        if (code.empty()) return;

        // There are at least two names, so the number of statements tells the two cases apart. A shared Unpack still
        // runs once, since lowering makes one start-up function for each distinct statement (reachInitializer).
        const bool hasStatementEach = code.size() == targets.size();
        for (size_t i = 0; i < targets.size(); i++)
            storeInitializer(checker, targets[i]->symbol->as<Variable>(), *code[hasStatementEach ? i : 0]);
        for (const Statement* statement : code) noteInitializer(checker, *statement);
    }

    Checker& checker;
    Types& types;
    Variable& variable;
    const ast::Variables& declaration;
    const ast::Expression* initial = nullptr;  // this name's value; null if it has none, or after an error
};

// Resolves the declaration's names, and returns the scalars and structs among them, which are those that need an
// assignment. Returns none if a name is declared twice.
Expressions resolveLocalNames(Checker& checker, const ast::Variables& declaration) {
    Expressions targets;
    for (const ast::Identifier& name : declaration.names) {
        Symbol& symbol = *checker.context().scope->byName.at(name.text);

        // The name stands for another declaration, whose position differs, if this one repeats it. That was reported.
        if (symbol.span != name.span) return {};

        checker.resolve(symbol);
        // Constants, memory-mapped variables, arrays and strings get all that they need from being resolved.
        if (declaration.storage != ast::Storage::Variable) continue;
        auto& variable = symbol.as<Variable>();

        // The type is no scalar after an error. It is null if the variable's own resolution has led here, which only
        // folding can cause: a call of a library sub with constant arguments has that sub's body checked on the spot.
        // That takes a library sub with a local such as `var x = f(3)` that leads back to the sub itself, and is named
        // from outside before the body is checked. Such a local is skipped, and nothing assigns its value.
        if (variable.type != nullptr && isAssignedWhole(*variable.type))
            targets.push_back(checker.nodes().variable(variable, name.span));
    }
    return targets;
}

}  // namespace

void resolveVariable(Checker& checker, Variable& variable) {
    if (variable.syntax->kind == ast::StatementKind::For) {
        variable.type = loopVariableType(checker, variable.syntax->as<ast::For>());
        return;
    }

    VariableResolver resolver(checker, variable);
    resolver.resolveType();
    resolver.resolveValue();
}

bool declaresData(Checker& checker, const Constant& constant) {
    const auto& declaration = constant.syntax->as<ast::Variables>();
    if (const ast::TypeName* written = declaration.type)
        return !written->dimensions.empty() || isPlainStr(*written) ||
               elementType(checker, *written)->is(TypeKind::Struct);

    const ast::Expression* initial = checker.declaredValues().ofName(declaration, constant);
    return initial != nullptr && isArrayLiteral(*initial);
}

const Expression* constantData(Checker& checker, Constant& constant) {
    NodeFactory& nodes = checker.nodes();
    if (constant.syntax->as<ast::Variables>().values.empty())
        return checker.fail(constant.span, "the const " + inQuotes(constant.name) + " needs a value");

    auto& data = nodes.newSymbol<Variable>(constant.name, constant.span, constant.parent);
    data.syntax = constant.syntax;
    data.isConstant = true;
    data.isPrivate = constant.isPrivate;
    data.isPrefixed = constant.isPrefixed;
    data.isUsed = true;  // the constant gets the warning
    data.resolution = Progress::Started;

    // The constant has its value before the contents are checked, since they may hold its address or its length.
    const size_t failuresBefore = checker.report().failureCount();
    VariableResolver resolver(checker, data);
    resolver.resolveType();
    constant.value = nodes.variable(data, constant.span);
    resolver.resolveValue();
    for (const Expression*& value : data.data) value = withOwnTexts(checker, value, /*areConstant=*/true);
    data.resolution = Progress::Done;
    return checker.report().failureCount() == failuresBefore ? constant.value : nodes.poison(constant.span);
}

void checkLocalDeclaration(Checker& checker, const ast::Variables& declaration, Statements& code) {
    const Expressions targets = resolveLocalNames(checker, declaration);
    if (targets.empty() || declaration.values.empty()) return;
    const ast::Expressions& values = checker.declaredValues().of(declaration);

    const size_t firstNew = code.size();
    if (values.size() == 1) {
        // One value, for one name or for all. If a name is missing from the targets, it was faulty.
        if (targets.size() == declaration.names.size()) assignEach(checker, targets, values, declaration.span, code);
    } else if (values.size() == declaration.names.size()) {
        // A value for each name. Any other number was reported when the names were resolved.
        for (const Expression* target : targets)
            assignEach(checker, {target}, {values[positionIn(declaration, *target->symbol)]}, declaration.span, code);
    }
    for (size_t i = firstNew; i < code.size(); i++) noteInitializer(checker, *code[i]);
}

}  // namespace poly8::sema
