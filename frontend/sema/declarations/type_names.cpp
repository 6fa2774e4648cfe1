// A written type is a base, some `^^` before it, and brackets after it. The base is a keyword, a name that is looked up
// like any other, or a type that the specializer has put in place of a type variable.
//
// Terms:
// - A *Slice* is an array parameter: the address and the length of the caller's array.
// - A *distinct* type, `type hour = ubyte`, is stored as its base but has none of its conversions or operators.
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
// - `^^T` is a pointer to T.
#include "frontend/sema/declarations/type_names.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/enums.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/generics/type_arguments.hpp"
#include "frontend/sema/names/unknown_names.hpp"

namespace poly8::sema {
namespace {

// `Pair<ubyte, word>`
const Type* instanceType(Checker& checker, const ast::TypeName& written) {
    Symbol* generic = findGenericStruct(checker, written);
    if (generic == nullptr) return checker.types.error();

    const std::optional<std::vector<Binding>> arguments = checkTypeArguments(checker, *generic, written.arguments);
    return arguments ? checker.generics().instantiate(*generic, *arguments, written.span) : checker.types.error();
}

const Type* namedType(Checker& checker, const ast::TypeName& written) {
    if (!written.arguments.empty()) return instanceType(checker, written);
    if (const Type* builtin = builtinTypeNamed(checker, written.name)) return builtin;

    Symbol* symbol = findTypeSymbol(checker, written);
    return symbol != nullptr ? typeDeclaredBy(checker, *symbol, written.span) : checker.types.error();
}

// The specializer reads the type of a sub parameter itself, so one that comes here is out of place.
const Type* refuseSubType(Checker& checker, const ast::TypeName& written) {
    if (written.substitute != 0)
        return checker.failType(written.span, checker.report().excerpt(written.span) +
                                                  " is a sub parameter, which can only be called or passed on");
    return checker.failType(written.span,
                            "only a parameter of a 'sub' can have a sub's type; elsewhere keep the sub's address, "
                            "'&name', in a pointer");
}

// `Queue<ubyte, 8>`
std::string exampleOfInstance(const Symbol& genericStruct) {
    std::string arguments;
    for (const ast::TypeName* type : genericStruct.syntax->as<ast::Struct>().valueTypes) {
        if (!arguments.empty()) arguments += ", ";
        if (type == nullptr)
            arguments += "ubyte";
        else
            arguments += type->base == ast::BaseType::Bool ? "true" : "8";
    }
    return std::string(genericStruct.name) + "<" + arguments + ">";
}

const Type* baseType(Checker& checker, const ast::TypeName& written) {
    Types& types = checker.types;
    switch (written.base) {
        case ast::BaseType::Bool: return types.boolean();
        case ast::BaseType::Ubyte: return types.ubyte();
        case ast::BaseType::Byte: return types.byte();
        case ast::BaseType::Uword: return types.uword();
        case ast::BaseType::Word: return types.word();
        case ast::BaseType::Long: return types.longInteger();
        case ast::BaseType::Float: return types.real();
        case ast::BaseType::Str: return types.text();
        case ast::BaseType::Pointer: return types.address();
        case ast::BaseType::Named: return namedType(checker, written);
        case ast::BaseType::Sub: return refuseSubType(checker, written);
        case ast::BaseType::Value:
            return checker.failType(written.span, checker.report().excerpt(written.span) +
                                                      " is a value, but a type is needed here; a generic takes a "
                                                      "constant for an entry such as 'ubyte N'");
        case ast::BaseType::Substituted: return types.byId(written.substitute);
    }
    return types.error();
}

}  // namespace

const Type* elementType(Checker& checker, const ast::TypeName& written) {
    // Type arguments nest, and a name may lead on to other declarations, so this counts towards the limit on recursion.
    if (!checker.canGoDeeper(written.span)) return checker.types.error();
    const ScopedDepth deeper = checker.goDeeper();

    // A base is a Slice only where a type variable stands for one, as `T` does for an array argument.
    const Type* type = baseType(checker, written);
    if (written.pointerDepth != 0 && type->is(TypeKind::Slice))
        return checker.failType(written.span, "there are no pointers to arrays, such as " + name(*type));

    for (uint32_t i = 0; i < written.pointerDepth; i++) type = checker.types.pointerTo(type);
    return type;
}

const Type* typeSpelledBy(Checker& checker, const ast::Expression& written) {
    if (written.kind == ast::ExpressionKind::Type) {
        const ast::TypeName& type = *written.types[0];
        if (!type.dimensions.empty()) return checker.failType(type.span, "name an array variable, not an array type");
        return elementType(checker, type);
    }

    // The parser can tell that `^^Node` or `uword` is a type, but a plain `Node` looks like any other name.
    const ast::Path path = pathOf(written);
    const Symbol* symbol = checker.names().peek(path);
    if (symbol == nullptr) return builtinTypeNamed(checker, path);
    if (symbol->is(SymbolKind::Variable) || symbol->is(SymbolKind::Constant)) return nullptr;

    // The name is found once more as a use, which `private` may forbid.
    return typeDeclaredBy(checker, *checker.names().findSymbol(path), written.span);
}

const Expression* refuseTypeAsValue(Checker& checker, const ast::Expression& written) {
    if (written.types[0]->base != ast::BaseType::Sub)
        return checker.fail(written.span, checker.report().excerpt(written.span) + " is a type, not a value");

    refuseSubType(checker, *written.types[0]);
    return checker.nodes().poison(written.span);
}

// What a program merges into a library's block does not hide a type from the library.
const Type* builtinTypeNamed(Checker& checker, PathView name) {
    if (name.size() != 1 || (name[0].text != "ulong" && name[0].text != "pointer")) return nullptr;
    NameResolver& names = checker.names();
    const bool isHidden = names.lookUp(name[0].text) != nullptr || names.lookUpEnum(name[0].text) != nullptr;
    if (isHidden && !checker.inLibrary(name[0].span)) return nullptr;
    return name[0].text == "ulong" ? checker.types.ulong() : checker.types.address();
}

// A plain name must be in the enclosing scopes: it never falls back on a builtin function or a block.
Symbol* findTypeSymbol(Checker& checker, const ast::TypeName& written) {
    const bool isPlain = written.name.size() == 1;
    if (Symbol* enumeration = isPlain ? checker.names().lookUpEnum(written.name[0].text) : nullptr) return enumeration;
    if (isPlain && checker.names().lookUp(written.name[0].text) == nullptr) {
        reportUnknownType(checker, written.name[0]);
        return nullptr;
    }
    return checker.names().findSymbol(written.name);
}

Symbol* findGenericStruct(Checker& checker, const ast::TypeName& written) {
    Symbol* symbol = findTypeSymbol(checker, written);
    if (symbol == nullptr) return nullptr;

    const auto refuse = [&](std::string message) {
        checker.report().error(written.span, std::move(message));
        return nullptr;
    };
    if (!symbol->is(SymbolKind::GenericStruct))
        return refuse(inQuotes(symbol->name) + " is not a generic struct, so it takes no type arguments");

    const size_t wanted = symbol->syntax->as<ast::Struct>().typeVariables.size();
    if (wanted != written.arguments.size())
        return refuse(inQuotes(symbol->name) + " takes " + counted(wanted, "type argument") + ", not " +
                      std::to_string(written.arguments.size()));
    return symbol;
}

const Type* typeDeclaredBy(Checker& checker, Symbol& symbol, Span span) {
    switch (symbol.kind) {
        case SymbolKind::Struct: return symbol.as<Struct>().type;
        case SymbolKind::DistinctType:
            // It lacks a type only while it is being resolved, as in `type a = b`, `type b = a`.
            if (const Type* type = symbol.as<DistinctType>().type) return type;
            return checker.failType(span, "the type " + inQuotes(symbol.name) + " is defined by itself");
        case SymbolKind::Enum: return enumType(checker, symbol.as<Enum>(), span);
        case SymbolKind::GenericStruct:
            return checker.failType(span, "the generic struct " + inQuotes(symbol.name) +
                                              " needs type arguments, as in " + exampleOfInstance(symbol));
        default: return checker.failType(span, inQuotes(symbol.name) + " is " + describe(symbol) + ", not a type");
    }
}

// A type that is distinct from another distinct type takes that one's base, so `Type::base` is always one step.
void resolveDistinctType(Checker& checker, DistinctType& declared) {
    const auto& syntax = declared.syntax->as<ast::DistinctType>();
    if (syntax.isAlias) {
        declared.type = elementType(checker, *syntax.base);
        return;
    }

    const Type* base = scalarType(checker, *syntax.base, "a distinct type");
    declared.type = base->isError() ? base : checker.types.newDistinct(declared, base->base());
}

}  // namespace poly8::sema
