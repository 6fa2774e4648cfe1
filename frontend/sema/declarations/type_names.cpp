// Turns written types into interned ones, and lays out structs.
#include <algorithm>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

void reportUnknownType(Checker& checker, const ast::Identifier& name) {
    for (const Scope* scope = checker.context.scope; scope != nullptr; scope = scope->parent)
        if (checker.reportEnumAsType(*scope, name)) return;

    Suggestion suggestion = checker.suggestionFor(name.text);
    for (const Scope* scope = checker.context.scope; scope != nullptr; scope = scope->parent)
        suggestion.considerMembers(*scope, [](const Symbol& member) {
            return !member.is(SymbolKind::Variable) && !member.is(SymbolKind::Sub);
        });
    for (const char* known : {"bool", "ubyte", "byte", "uword", "word", "long", "float", "str", "pointer"})
        suggestion.consider(known);
    const std::string hint = suggestion.text();
    const Symbol* subject = checker.context.subject;
    const bool couldBeGeneric =
        subject != nullptr && (!subject->is(SymbolKind::Variable) || subject->parent->is(SymbolKind::Sub));
    checker.error(name.span,
                  "unknown type " + inQuotes(name.text) +
                      (hint.empty() && couldBeGeneric ? "; if it is a type variable, list it in generic(...)" : hint));
}

const Type* namedType(Checker& checker, const ast::TypeName& written) {
    Symbol* symbol = written.arguments.empty() ? checker.symbolOfType(written) : checker.genericStructNamed(written);
    if (symbol == nullptr) return checker.types.error();
    if (written.arguments.empty()) return checker.typeNamed(*symbol, written.span);
    std::vector<const Type*> arguments;
    for (const ast::TypeName* argument : written.arguments) arguments.push_back(checker.elementType(*argument));
    if (std::ranges::any_of(arguments, &Type::isError)) return checker.types.error();
    return checker.generics->instantiate(*symbol, arguments, written.span);
}

const Type* baseType(Checker& checker, const ast::TypeName& written) {
    Types& types = checker.types;
    switch (written.base) {
        case ast::BaseType::Bool: return types.boolean();
        case ast::BaseType::Ubyte: return types.ubyte();
        case ast::BaseType::Byte: return types.get(TypeKind::Byte);
        case ast::BaseType::Uword: return types.uword();
        case ast::BaseType::Word: return types.get(TypeKind::Word);
        case ast::BaseType::Long: return types.longInteger();
        case ast::BaseType::Float: return types.real();
        case ast::BaseType::Str: return types.text();
        case ast::BaseType::Pointer: return types.address();
        case ast::BaseType::Named: return namedType(checker, written);
        case ast::BaseType::Substituted: return types.byId(written.substitute);
    }
    return types.error();
}

const Type* fieldType(Checker& checker, const ast::Variables& line) {
    if (line.type == nullptr || line.storage != ast::Storage::Variable || !line.values.empty()) {
        checker.error(line.span, "a field is a type and a name, with no value");
        return checker.types.error();
    }
    for (const ast::Identifier& tag : line.tags)
        if (tag.text != "nosplit")  // which an array in a struct never is
            checker.error(tag.span, "a field cannot have the tag @" + std::string(tag.text) + "; structs are packed");

    const ast::TypeName& written = *line.type;
    const Type* element = checker.elementType(written);
    if (!checker.requireScalar(element, written.span, "a field")) return checker.types.error();
    if (written.dimensions.empty()) return element;
    if (written.dimensions.size() > 1 || written.dimensions[0] == nullptr) {
        checker.error(written.span, "an array in a struct needs one dimension, with its length");
        return checker.types.error();
    }
    const auto length = checker.constantInRange(*written.dimensions[0], "an array's length", 1, 0xffff);
    return length ? checker.types.array(element, *length, false) : checker.types.error();
}

uint32_t largestStruct(const Machine& machine) {
    if (machine.cpu == Cpu::Vm) return 0xffff;
    return machine.is6502() ? 256 : 32768;
}

}  // namespace

// An enum has no symbol, only its members have.
bool Checker::reportEnumAsType(const Scope& scope, const ast::Identifier& name) {
    if (!suggestionFor(name.text).isWanted()) return false;
    const auto found = std::ranges::find_if(scope.members, [&](const Symbol* member) {
        return member->syntax->kind == ast::StatementKind::Enum &&
               member->syntax->as<ast::Enum>().name.text == name.text;
    });
    if (found == scope.members.end()) return false;

    resolve(**found);
    const Expression* first = (*found)->as<Constant>().value;
    error(name.span, inQuotes(name.text) + " is an enum, which is no type; its members, such as " +
                         std::string((*found)->name) + ", are constants of type " +
                         sema::name(first != nullptr ? *first->type : *types.ubyte()));
    return true;
}

Symbol* Checker::symbolOfType(const ast::TypeName& written) {
    if (written.name.size() > 1 || lookUp(written.name[0].text) != nullptr) return findSymbol(written.name);
    reportUnknownType(*this, written.name[0]);
    return nullptr;
}

Symbol* Checker::genericStructNamed(const ast::TypeName& written) {
    Symbol* symbol = symbolOfType(written);
    if (symbol == nullptr) return nullptr;
    const auto isArray = [](const ast::TypeName* argument) { return !argument->dimensions.empty(); };
    const size_t wanted =
        symbol->is(SymbolKind::GenericStruct) ? symbol->syntax->as<ast::Struct>().typeVariables.size() : 0;
    if (wanted == 0)
        error(written.span, inQuotes(symbol->name) + " is not a generic struct, so it takes no type arguments");
    else if (wanted != written.arguments.size())
        error(written.span, inQuotes(symbol->name) + " takes " + counted(wanted, "type argument") + ", not " +
                                std::to_string(written.arguments.size()));
    else if (std::ranges::any_of(written.arguments, isArray))
        error(written.span, "a type argument cannot be an array");
    else
        return symbol;
    return nullptr;
}

const Type* Checker::elementType(const ast::TypeName& written) {
    if (!canGoDeeper(written.span)) return types.error();
    depth++;
    const Type* type = baseType(*this, written);
    depth--;
    if (written.pointerDepth != 0 && type->is(TypeKind::Slice)) {
        error(written.span, "there are no pointers to arrays, such as " + name(*type));
        return types.error();
    }
    for (uint32_t i = 0; i < written.pointerDepth; i++) type = types.pointerTo(type);
    return type;
}

const Type* Checker::scalarType(const ast::TypeName& written, std::string_view role) {
    if (!written.dimensions.empty()) {
        error(written.span, std::string(role) + " cannot be an array");
        return types.error();
    }
    const Type* type = elementType(written);
    return requireScalar(type, written.span, role) ? type : types.error();
}

bool Checker::requireScalar(const Type* type, Span span, std::string_view role) {
    if (type->isScalar() || type->isError()) return type->isScalar();
    if (type->is(TypeKind::Struct))
        error(span,
              std::string(role) + " cannot be the struct " + name(*type) + " itself; use a pointer, ^^" + name(*type));
    else
        error(span, std::string(role) + " cannot have the array type " + name(*type));
    return false;
}

void Checker::requireFloats(const Type* type, Span span) {
    if (type->isAnyArray()) type = type->element;
    if (floatsEnabled || !type->base()->is(TypeKind::Float) || inLibrary(span)) return;
    error(span, "a float needs '%import floats'");
    floatsEnabled = true;  // once is enough
}

const Type* Checker::typeNamed(Symbol& symbol, Span span) {
    if (symbol.is(SymbolKind::Struct)) return symbol.as<Struct>().type;
    if (symbol.is(SymbolKind::DistinctType)) {
        if (const Type* type = symbol.as<DistinctType>().type) return type;
        error(span, "the type " + inQuotes(symbol.name) + " is defined by itself");
    } else if (symbol.is(SymbolKind::GenericStruct)) {
        error(span, "the generic struct " + inQuotes(symbol.name) + " needs type arguments, as in " +
                        std::string(symbol.name) + "<ubyte>");
    } else {
        error(span, inQuotes(symbol.name) + " is " + std::string(describe(symbol)) + ", not a type");
    }
    return types.error();
}

uint32_t Checker::sizeOfType(const Type* type) {
    if (!type->is(TypeKind::Struct)) return sizeOf(*type);
    resolve(*type->symbol);
    if (type->symbol->resolution == Progress::Started)
        error(type->symbol->span, "the size of the struct " + name(*type) + " depends on itself");
    return std::max(sizeOf(*type), 1U);
}

const Field* Checker::findField(const Type* structType, std::string_view wanted, Span span) {
    auto& declared = structType->symbol->as<Struct>();
    resolve(declared);
    if (const Field* found = declared.field(wanted)) return found;
    Suggestion suggestion = suggestionFor(wanted);
    for (size_t i = 0; suggestion.isWanted() && i < declared.fields.size(); i++)
        suggestion.consider(declared.fields[i].name);
    error(span, "the struct " + name(*structType) + " has no field " + inQuotes(wanted) + suggestion.text());
    return nullptr;
}

void Checker::resolveStruct(Struct& declared) {
    const auto& written = declared.syntax->as<ast::Struct>();
    uint64_t size = 0;
    for (const ast::Variables* line : written.fields) {
        const Type* type = fieldType(*this, *line);
        for (const ast::Identifier& each : line->names) {
            if (!declared.fieldNumbers.emplace(each.text, declared.fields.size()).second)
                error(each.span, "there is already a field " + inQuotes(each.text));
            declared.fields.push_back({each.text, each.span, type, static_cast<uint32_t>(size)});
            size += sizeOf(*type);
        }
    }
    declared.size = static_cast<uint32_t>(size);
    readExtents(declared);
    if (declared.fields.empty()) error(declared.span, "a struct needs at least one field");
    if (size > largestStruct(machine))
        error(declared.span, "the struct " + name(*declared.type) + " takes " + std::to_string(size) +
                                 " bytes, but this machine allows " + std::to_string(largestStruct(machine)));
}

void Checker::resolveDistinctType(DistinctType& declared) {
    const ast::TypeName& written = *declared.syntax->as<ast::DistinctType>().base;
    const Type* base = scalarType(written, "a distinct type");
    declared.type = base->isError() ? base : types.newDistinct(declared, base->base());
}

}  // namespace poly8::sema
