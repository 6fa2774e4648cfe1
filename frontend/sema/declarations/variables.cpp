// Variables, constants and enum members. A variable gets its type before its value is looked at, so that values may
// point at each other's variables.
#include <algorithm>
#include <array>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// A struct's instance has no name of its own. In listings and debuggers it goes by the variable that starts with it.
void nameInstance(Checker& checker, const Expression& value, const Symbol& holder) {
    if (!value.is(ExpressionKind::AddressOf) || !value.operands[0]->is(ExpressionKind::Variable)) return;
    auto& instance = value.operands[0]->symbol->as<Variable>();
    if (instance.role == Variable::Role::StructInstance && instance.name.starts_with("instance_"))
        instance.name = checker.keep(std::string(holder.name) + "_" + std::string(instance.name));
}

void nameInstance(Checker& checker, const Statement& initializer) {
    if (initializer.kind != StatementKind::Assignment) return;
    const auto& assignment = initializer.as<Assignment>();
    nameInstance(checker, *assignment.value, *assignment.target->symbol);
}

constexpr std::array<std::string_view, 9> kTags = {"zp",      "requirezp", "nozp",    "shared",   "dirty",
                                                   "nosplit", "alignword", "align64", "alignpage"};

size_t positionIn(const ast::Variables& declaration, const Symbol& symbol) {
    const auto start = [](const ast::Identifier& name) { return name.span.begin; };
    return std::ranges::lower_bound(declaration.names, symbol.span.begin, {}, start) - declaration.names.begin();
}

// Worked out once for all of a declaration's names.
const ast::Expressions& valuesOf(Checker& checker, const ast::Variables& declaration) {
    if (!checker.declaredValues.contains(&declaration))
        checker.declaredValues.emplace(&declaration, checker.listItems(declaration.values));
    return checker.declaredValues.at(&declaration);
}

// The value that a declaration gives one of its names; null if there is none, or after an error.
const ast::Expression* valueFor(Checker& checker, const ast::Variables& declaration, const Symbol& symbol) {
    const ast::Expressions& values = valuesOf(checker, declaration);
    if (values.size() <= 1) return values.empty() ? nullptr : values[0];
    if (values.size() == declaration.names.size()) return values[positionIn(declaration, symbol)];
    checker.error(declaration.span,
                  counted(declaration.names.size(), "name") + " cannot take " + counted(values.size(), "value"));
    return nullptr;
}

class VariableResolver {
public:
    VariableResolver(Checker& owner, Variable& resolved)
        : checker(owner), types(owner.types), variable(resolved), declaration(resolved.syntax->as<ast::Variables>()) {}

    void resolve() {
        initial = valueFor(checker, declaration, variable);
        if (declaration.storage == ast::Storage::Mapped) variable.role = Variable::Role::Mapped;
        for (const ast::Identifier& tag : declaration.tags) applyTag(tag);
        variable.type = declaration.type != nullptr ? declaredType(*declaration.type) : inferredType();
        if (variable.type->isError()) return;
        checker.requireFloats(variable.type, declaration.type != nullptr ? declaration.type->span : variable.span);
        if (variable.role == Variable::Role::Mapped)
            findAddress();
        else if (variable.type->isScalar())
            initializeScalar();
        else if (initial != nullptr && !variable.type->isString)
            fillArray();
    }

private:
    const Type* reject(Span span, std::string message) {
        checker.error(span, std::move(message));
        return types.error();
    }

    void applyTag(const ast::Identifier& tag) {
        if (checker.applyZeroPageTag(variable, tag)) return;
        if (checker.inLibrary(tag.span) && (tag.text == "scratch" || tag.text == "contended")) {
            (tag.text == "scratch" ? variable.isScratch : variable.isContended) = true;
        } else if (tag.text == "split") {
            checker.error(tag.span, "there is no tag @split; leave it out, since word arrays are split by default");
        } else if (std::ranges::find(kTags, tag.text) == kTags.end()) {
            Suggestion suggestion(tag.text);
            for (const std::string_view known : kTags) suggestion.consider(known);
            checker.error(tag.span, "unknown tag @" + std::string(tag.text) + suggestion.text());
        }

        // The largest alignment satisfies the others.
        if (tag.text == "alignword") variable.alignment = std::max(variable.alignment, 2U);
        if (tag.text == "align64") variable.alignment = std::max(variable.alignment, 64U);
        if (tag.text == "alignpage") variable.alignment = 256;
        variable.isShared |= tag.text == "shared";
        variable.isDirty |= tag.text == "dirty";
        isLinear |= tag.text == "nosplit";
    }

    bool splits(const Type* element) const {
        return checker.machine.splitsWordArrays() && element->scalarSize == 2 && !isLinear &&
               variable.role != Variable::Role::Mapped;
    }

    const Type* declaredType(const ast::TypeName& written) {
        if (written.base == ast::BaseType::Str && written.pointerDepth == 0 && written.dimensions.empty())
            return stringType();
        const Type* element = checker.elementType(written);
        if (!checker.requireScalar(element, written.span, written.dimensions.empty() ? "a variable" : "an element"))
            return types.error();
        return written.dimensions.empty() ? element : arrayType(written, element);
    }

    const Type* stringType() {
        if (variable.role == Variable::Role::Mapped) return reject(variable.span, "a str cannot be memory-mapped");
        if (initial == nullptr) return reject(variable.span, "the str " + inQuotes(variable.name) + " needs a text");
        const Expression* text = checker.value(*initial);
        if (text->isError()) return types.error();
        if (!isStringLiteral(*text))
            return reject(initial->span, "a str starts as a string literal; a ^^ubyte can point to any text");
        variable.bytes = text->symbol->as<Variable>().bytes;
        return text->type;
    }

    static bool isStringLiteral(const Expression& value) {
        return value.is(ExpressionKind::Variable) && value.symbol->as<Variable>().role == Variable::Role::StringLiteral;
    }

    const Type* arrayType(const ast::TypeName& written, const Type* element) {
        if (written.dimensions.size() > 2) return reject(written.span, "an array has at most two dimensions");
        const bool hasValues = initial != nullptr && variable.role != Variable::Role::Mapped;
        if (hasValues && !isArrayLiteral(*initial))
            return reject(initial->span, "an array starts as a list or a range, such as [0] * 8");
        int64_t length = 1;
        int64_t last = 0;
        for (const ast::Expression* dimension : written.dimensions) {
            std::optional<int64_t> size;
            if (dimension != nullptr)
                size = checker.constantInRange(*dimension, "an array's length", 1, INT32_MAX);
            else if (hasValues && written.dimensions.size() == 1)
                size = checker.literalLength(*initial);
            else
                checker.error(written.span, "the array " + inQuotes(variable.name) + " needs a length");
            if (!size) return types.error();
            last = *size;
            length *= last;
        }
        const uint32_t columns = written.dimensions.size() == 2 ? static_cast<uint32_t>(last) : 0;
        return checker.arrayType(element, length, splits(element), columns, variable.span);
    }

    const Type* inferredType() {
        if (initial == nullptr) {
            if (!declaration.values.empty()) return types.error();
            return reject(variable.span,
                          "'var' needs a value to take the type of " + inQuotes(variable.name) + " from");
        }
        if (declaration.names.size() > 1 && initial == declaration.values[0] && declaration.values.size() == 1 &&
            initial->kind == ast::ExpressionKind::Call) {
            const std::vector<const Type*> results = checker.resultsOf(*checker.checkCall(*initial));
            if (results.size() == declaration.names.size()) return results[positionIn(declaration, variable)];
            if (results.size() > 1)
                return reject(declaration.span, counted(declaration.names.size(), "name") + " cannot take " +
                                                    counted(results.size(), "value"));
        }
        const Expression* value = checker.asDeclared(checker.value(*initial));
        const Type* type = value->type;
        if (isStringLiteral(*value)) return stringType();
        if (type->isString) return types.text();
        if (type->is(TypeKind::Array) && isArrayLiteral(*initial))
            return checker.arrayType(type->element, type->length, splits(type->element), 0, variable.span);
        if (value->is(ExpressionKind::Integer) && value->literal != Literal::No)
            return smallestType(types, value->integer, value->integer, value->literal == Literal::Wide ? 2 : 1);
        return checker.requireScalar(type, initial->span, "a copy") ? type : types.error();
    }

    void findAddress() {
        if (initial == nullptr) {
            variable.type = reject(variable.span, "a memory-mapped variable needs an address");
            return;
        }
        variable.address = checker.staticValue(checker.toAddress(checker.value(*initial)));
        if (variable.address->isError()) {
            variable.address = nullptr;
            variable.type = types.error();
        } else if (refersToItself(*variable.address)) {
            variable.address = nullptr;
            variable.type = reject(initial->span, "the address of " + inQuotes(variable.name) + " depends on itself");
        }
    }

    static bool refersToItself(const Expression& address) {
        if (!address.is(ExpressionKind::Variable))
            return std::ranges::any_of(address.operands, [](const auto* each) { return refersToItself(*each); });
        const auto& other = address.symbol->as<Variable>();
        return other.role == Variable::Role::Mapped && other.resolution != Progress::Done;
    }

    // An inner list can also be one element: a struct, or the address of another array.
    bool isWrittenInRows(uint32_t count) const {
        const auto isList = [](const ast::Expression* item) { return isArrayLiteral(*item); };
        const ast::Expression* list = initial;
        while (list->kind == ast::ExpressionKind::Binary) list = list->operands[0];
        if (variable.type->columns == 0 || std::ranges::none_of(list->operands, isList)) return false;
        return count != variable.type->length || variable.type->element->scalarSize != checker.machine.pointerSize;
    }

    void fillArray() {
        const Type* element = variable.type->element;
        const std::optional<uint32_t> length = checker.literalLength(*initial);
        if (!length) return;
        if (isWrittenInRows(*length)) {
            checker.error(initial->span,
                          "an array with two dimensions takes one flat list, row after row; leave out "
                          "the inner brackets");
            return;
        }

        variable.data = checker.arrayElements(*initial, element);
        for (const Expression* value : variable.data) nameInstance(checker, *value, variable);
        if (*length != variable.type->length)
            checker.error(initial->span, inQuotes(variable.name) + " has " + counted(variable.type->length, "element") +
                                             ", but this gives " + counted(*length, "value"));
    }

    // A local's value is assigned where its declaration stands, by checkDeclaration.
    void initializeScalar() {
        const bool isLocal = variable.parent->is(SymbolKind::Sub);
        variable.isClearedOnEntry = isLocal && declaration.values.empty() && !variable.isDirty;
        if (initial == nullptr) return;
        if (variable.isDirty) checker.error(variable.span, "a @dirty variable cannot have an initial value");
        if (isLocal) return;
        if (declaration.names.size() > 1 && declaration.values.size() == 1) return initializeTogether();
        Statements code;
        checker.assignEach({checker.variable(variable, variable.span)}, {const_cast<ast::Expression*>(initial)},
                           declaration.span, code);
        if (code.empty()) return;
        keepInitializer(variable, *code[0]);
        checker.noteStartValue(*code[0]);
        nameInstance(checker, *code[0]);
    }

    // The first of the variables to be resolved does the work for all.
    void initializeTogether() {
        if (!checker.sharedDeclarations.insert(&declaration).second) return;
        Expressions targets;
        for (const ast::Identifier& name : declaration.names) {
            Symbol* sibling = variable.parent->byName.at(name.text);
            if (sibling->span != name.span) return;  // declared twice
            checker.resolve(*sibling);
            targets.push_back(checker.valueOf(*sibling, name.span));
        }
        if (std::ranges::any_of(targets, &Expression::isError)) return;
        Statements code;
        checker.assignEach(targets, declaration.values, declaration.span, code);
        for (size_t i = 0; i < targets.size() && !code.empty(); i++)
            keepInitializer(targets[i]->symbol->as<Variable>(), *code[code.size() == targets.size() ? i : 0]);
    }

    static void keepInitializer(Variable& initialized, const Statement& statement) {
        if (statement.kind == StatementKind::Assignment && isStatic(*statement.as<Assignment>().value))
            initialized.data = {statement.as<Assignment>().value};
        else
            initialized.initializer = &statement;
    }

    Checker& checker;
    Types& types;
    Variable& variable;
    const ast::Variables& declaration;
    const ast::Expression* initial = nullptr;
    bool isLinear = false;
};

const Expression* declaredValue(Checker& checker, const Constant& constant) {
    const auto& declaration = constant.syntax->as<ast::Variables>();
    const ast::TypeName* written = declaration.type;
    if (written != nullptr && written->base == ast::BaseType::Str && written->pointerDepth == 0)
        return checker.fail(written->span, "a const cannot be a str");
    const Type* type = written != nullptr ? checker.scalarType(*written, "a const") : nullptr;
    const ast::Expression* initial = valueFor(checker, declaration, constant);
    if (declaration.values.empty())
        checker.error(constant.span, "the const " + inQuotes(constant.name) + " needs a value");
    if (initial == nullptr || (type != nullptr && type->isError())) return checker.faulty(constant.span);

    checker.context.needsConstant = true;
    const Expression* value = checker.value(*initial, type);
    if (value->type->isScalar()) value = checker.staticValue(value);
    if (type != nullptr) {
        Expression* typed = checker.copy(checker.staticValue(checker.convert(value, type)));
        typed->literal = Literal::No;
        typed->hasEitherSign = typed->isDeclaredLong = false;
        return typed;
    }
    if (!checker.requireScalar(value->type, initial->span, "a const")) return checker.faulty(constant.span);
    if (!value->isConstant() || !value->type->isNumber()) return value;
    Expression* untyped = value->type->isInteger() ? checker.number(value->integer, value->span) : checker.copy(value);
    untyped->literal = Literal::Untyped;
    untyped->hasEitherSign = value->hasEitherSign;
    return untyped;
}

// All members at once: each follows the one before, and the largest decides their type.
void resolveEnum(Checker& checker, const ast::Enum& declared, Scope& scope) {
    std::vector<Constant*> members;
    for (const ast::Enum::Member& member : declared.members) {
        Symbol* symbol = scope.byName.at(std::string(declared.name.text) + "::" + std::string(member.name.text));
        members.push_back(symbol->span == member.name.span ? &symbol->as<Constant>() : nullptr);
        if (members.back() != nullptr) symbol->resolution = Progress::Done;
    }
    std::vector<int64_t> values;
    for (size_t i = 0; i < members.size(); i++) {
        const ast::Enum::Member& member = declared.members[i];
        const int64_t next = values.empty() ? 0 : values.back() + 1;
        values.push_back(
            member.value != nullptr ? checker.constantInteger(*member.value, "an enum value").value_or(next) : next);
        if (i > 0 && values[i] < next) checker.error(member.name.span, "the values of an enum must increase");
        if (members[i] != nullptr) members[i]->value = checker.number(values[i], member.name.span);
    }
    const Type* type = smallestType(checker.types, values.front(), values.back());
    for (size_t i = 0; i < members.size(); i++)
        if (members[i] != nullptr) members[i]->value = checker.integer(values[i], type, members[i]->span);
}

}  // namespace

bool Checker::applyZeroPageTag(Variable& variable, const ast::Identifier& tag) {
    const ZeroPageWish wish = tag.text == "zp"          ? ZeroPageWish::Prefer
                              : tag.text == "requirezp" ? ZeroPageWish::Require
                              : tag.text == "nozp"      ? ZeroPageWish::Never
                                                        : ZeroPageWish::DontCare;
    if (wish == ZeroPageWish::DontCare) return false;

    const bool wasNever = variable.zeroPage == ZeroPageWish::Never;
    if (variable.zeroPage != ZeroPageWish::DontCare && wasNever != (wish == ZeroPageWish::Never))
        error(tag.span, "@nozp contradicts @zp and @requirezp; keep one of them");
    variable.zeroPage = std::max(variable.zeroPage, wish);
    return true;
}

void Checker::resolveVariable(Variable& variable) {
    if (variable.syntax->kind == ast::StatementKind::For)
        variable.type = loopVariableType(variable.syntax->as<ast::For>());
    else
        VariableResolver(*this, variable).resolve();
}

void Checker::resolveConstant(Constant& constant) {
    if (constant.syntax->kind == ast::StatementKind::Enum)
        resolveEnum(*this, constant.syntax->as<ast::Enum>(), *constant.parent);
    else
        constant.value = declaredValue(*this, constant);
}

void Checker::checkDeclaration(const ast::Variables& declaration, Statements& code) {
    Expressions targets;
    for (const ast::Identifier& name : declaration.names) {
        Symbol& symbol = *context.scope->byName.at(name.text);
        if (symbol.span != name.span) return;  // declared twice
        resolve(symbol);
        if (declaration.storage != ast::Storage::Variable) continue;
        const Type* type = symbol.as<Variable>().type;
        if (type != nullptr && type->isScalar()) targets.push_back(variable(symbol.as<Variable>(), name.span));
    }
    if (targets.empty() || declaration.values.empty()) return;
    const ast::Expressions& values = valuesOf(*this, declaration);
    if (values.size() == 1) {
        const size_t first = code.size();
        if (targets.size() == declaration.names.size()) assignEach(targets, values, declaration.span, code);
        for (size_t i = first; i < code.size(); i++) {
            noteStartValue(*code[i]);
            nameInstance(*this, *code[i]);
        }
    } else if (values.size() == declaration.names.size()) {
        for (const Expression* place : targets)
            assignEach({place}, {values[positionIn(declaration, *place->symbol)]}, declaration.span, code);
    }
}

}  // namespace poly8::sema
