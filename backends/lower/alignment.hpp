// The 68000 reaches a word only at an even address, and Prog8's packed structs and untyped addresses promise nothing.
// Lowering therefore guesses that every value of a pointer type, an array parameter type or an address variable is
// even. When it meets one that may be odd and has already relied on the guess, it starts again with what it has learnt.
#pragma once

#include <set>

#include "frontend/sema/symbols.hpp"

namespace poly8::lower {

class Alignment {
public:
    explicit Alignment(const Machine& machine) : guesses(machine.wordAlignment() != 1) {}

    bool isEven(const sema::Expression& value);
    bool isEvenPlace(const sema::Expression& place);

    // A value that is stored, passed or returned under its type.
    void noteValue(const sema::Expression& value);
    // Without a value, the variable may get any.
    void noteStore(const sema::Symbol& variable, const sema::Expression* value = nullptr);

    // Whether the program must be lowered again.
    bool startsAgain();

private:
    bool guess(const void* subject);
    void refute(const void* subject);
    bool isEvenType(const sema::Type& pointer);
    bool isEvenVariable(const sema::Variable& variable);

    bool guesses;
    bool wasWrong = false;
    int rounds = 0;
    std::set<const void*> relied;  // types and variables
    std::set<const void*> refuted;
};

// Whether the layout may put a variable of the type at an odd address. A byte array may be the room for structs.
inline bool mayBeOdd(const sema::Type& type) { return type.isString || type.scalarSize == 1; }

}  // namespace poly8::lower
