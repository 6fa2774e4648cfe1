// The 68000 reaches a word only at an even address, and Prog8's packed structs and untyped addresses promise nothing.
// Lowering therefore guesses that every value of a pointer type, an array parameter type or an address variable is
// even. When it meets one that may be odd and has already relied on the guess, it starts again with what it has learnt.
// A pointer may be odd, too, where it can be written without its type: through another pointer, by a poke or by
// assembly.
#pragma once

#include <map>
#include <set>

#include "frontend/program/symbols.hpp"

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
    // An assignment by the user's code.
    void notePoke(const sema::Expression& place, const sema::Expression& value);
    // A builtin, or a call by the user's code, which may write where an untyped address points.
    void noteCall(const sema::Expression& call);
    // Code that the IR does not show may write the variable.
    void noteExposed(const sema::Variable& variable);

    // Whether the program must be lowered again.
    bool startsAgain();

private:
    bool guess(const void* subject);
    void refute(const void* subject);
    void distrust(const sema::Type& holder);
    void noteRetyping(const sema::Expression& source, const sema::Type& type);
    void noteOperands(const sema::Expression& value);
    const sema::Symbol* roomOf(const sema::Expression& address) const;
    void noteRawWrite(const sema::Expression& address);
    bool isEvenType(const sema::Type& pointer);
    bool isEvenVariable(const sema::Variable& variable);

    bool guesses;
    bool wasWrong = false;
    int rounds = 0;
    std::set<const void*> relied;  // types and variables
    std::set<const void*> refuted;
    std::set<const sema::Type*> distrusted;    // structs
    std::set<const sema::Type*> laidOverRoom;  // what pointers made from untyped addresses point to
    bool pokesOddValues = false;

    // Memory without a type, each piece by the variable that it is, or that first held its address.
    struct Room {
        std::set<const sema::Type*> types;  // that are laid over it
        bool isWrittenRaw = false;
    };
    std::map<const sema::Symbol*, Room> rooms;
    std::map<const sema::Symbol*, const sema::Symbol*> heldRooms;  // by variable
};

// Whether the layout may put a variable of the type at an odd address. A byte array may be the room for structs.
inline bool mayBeOdd(const sema::Type& type) { return type.isString || type.scalarSize == 1; }

}  // namespace poly8::lower
