#include "frontend/syntax/definitions.hpp"

#include <string>

#include "support/text.hpp"

namespace poly8::syntax {

Definition::Definition(std::string_view given)
    : name(trim(given.substr(0, given.find('=')))), value(given.substr(given.find('=') + 1)) {}

std::optional<int64_t> Definition::integer() const {
    std::string digits(trim(value));
    const bool isNegative = digits.starts_with('-');
    if (isNegative) digits.erase(0, 1);
    if (!digits.starts_with('_')) std::erase(digits, '_');

    const std::optional<uint32_t> size = parseNumber(digits);
    if (!size || (isNegative && -int64_t{*size} < INT32_MIN)) return std::nullopt;
    return isNegative ? -int64_t{*size} : *size;
}

std::optional<bool> Definition::boolean() const {
    const std::string_view word = trim(value);
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

std::string_view Definition::text() const {
    const bool isQuoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
    return isQuoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace poly8::syntax
