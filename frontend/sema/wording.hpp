// The phrases that the checker's and the specializer's messages are made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

std::string inQuotes(std::string_view text);
std::string counted(size_t count, std::string_view noun);  // "no arguments", "1 argument", "2 arguments"
std::string describe(const Symbol& symbol);                // its kind: "a variable", "an alias"

// Finds, among the candidates that it is shown, the one that a misspelt name most likely meant. Of equally near ones
// the first wins, so callers show it the likelier names first. For an empty name it finds nothing.
class Suggestion {
public:
    explicit Suggestion(std::string_view misspelt) : written(misspelt) {}

    bool isWanted() const { return !written.empty(); }  // if not, callers can skip their search for candidates
    void consider(std::string_view candidate);
    void considerMembers(const Scope& scope, bool (*isCandidate)(const Symbol&));

    std::string text() const;  // "; did you mean 'x'?", or nothing

private:
    std::string_view written;
    std::string_view best;
    size_t bestDistance = SIZE_MAX;
};

}  // namespace poly8::sema
