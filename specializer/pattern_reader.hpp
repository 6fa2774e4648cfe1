// Turns the types that a generic's header writes into patterns (pattern.hpp).
#pragma once

#include <optional>
#include <span>
#include <string>

#include "frontend/sema/services.hpp"
#include "specializer/pattern.hpp"

namespace poly8::specializer {

using sema::CheckerServices;

// The list in the `generic(...)` of a sub or a struct.
struct Variables {
    std::span<const ast::Identifier> names;
    std::span<ast::TypeName* const> valueTypes;

    template <typename Declaration>
    static Variables of(const Declaration& generic) {
        return {generic.typeVariables, generic.valueTypes};
    }

    // Whether it is listed with a type, as `ubyte N` is.
    bool isConstant(size_t variable) const { return variable < valueTypes.size() && valueTypes[variable] != nullptr; }
    std::optional<size_t> find(std::string_view name) const;
};

// What brackets mean after a type without variables. `T[] values` is always an array parameter: the caller's array,
// with its length.
enum class PlainBrackets : uint8_t {
    Pointer,  // `ubyte[] values` is a ^^ubyte, as everywhere in Prog8
    Array,    // it is an array parameter too, so that `case show(ubyte[] values)` differs from a case for `str`
};

// Looks names up where the checker stands. After an error, the faulty part of the result is the error type.
class PatternReader {
public:
    PatternReader(CheckerServices& owner, Variables listed) : checker(owner), variables(listed) {}

    // Only a parameter may have the type of a sub, or be an array of a given length.
    Pattern readParameter(const ast::TypeName& written, PlainBrackets plainBrackets);
    Pattern read(const ast::TypeName& written, PlainBrackets plainBrackets);

private:
    Pattern faulty() const { return {.type = checker.types().error()}; }
    Pattern refuse(Span span, std::string message);

    Pattern readSub(const ast::TypeName& written);
    Pattern readArray(const ast::TypeName& written, PlainBrackets plainBrackets);
    Pattern readElement(const ast::TypeName& written);
    Pattern readBase(const ast::TypeName& written);
    Pattern readInstance(const ast::TypeName& written);
    Pattern readConstant(const ast::Expression& written);

    bool namesVariable(const ast::Expression* written, bool onlyConstants) const;
    bool namesVariable(const ast::TypeName& written, bool onlyConstants) const;

    CheckerServices& checker;
    Variables variables;
};

}  // namespace poly8::specializer
