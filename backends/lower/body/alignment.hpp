// Finds out which pointers are even, for the 68000.
//
// That CPU reads a word or a long only at an even address, and traps at an odd one. Prog8's structs are packed and its
// addresses untyped, so the language promises nothing, and an access that may be odd must go a byte at a time. Yet in
// most programs every pointer to a wide value is even.
//
// So lowering is optimistic. It guesses, for each pointer type, each array parameter type and each variable that holds
// an untyped address, that all its values are even, and it reports to this class each value that the program makes.
// If one refutes a guess that was already relied on, lowering starts again with what has been learnt.
//
//     ^^Enemy boss = &arena              even: a byte array is aligned for this purpose
//     ^^Enemy next = &arena + 3          refutes the guess for ^^Enemy, in all the program
//
// A pointer can also become odd without being made under its type: its bytes may be written through another pointer, by
// a poke (a store at an untyped address) or by assembly. So the guesses also fall for the pointers in any memory that
// is seen under two types. overlays.hpp works that out for untyped memory.
//
// On other CPUs nothing is guessed, and the `note` functions do nothing.
#pragma once

#include <set>

#include "backends/lower/body/overlays.hpp"
#include "frontend/program/symbols.hpp"

namespace poly8::lower {

class Alignment {
public:
    explicit Alignment(const Machine& machine) : isGuessing(machine.wordAlignment() != 1) {}

    // Whether a value, or the address of a place, is even. A yes may rest on guesses, which then count as relied on.
    bool isEven(const sema::Expression& value);
    bool isEvenPlace(const sema::Expression& place);

    // A value that is stored, passed or returned under its type, or is an arm of an `if` expression.
    void noteValue(const sema::Expression& value);
    // An assignment to a variable.
    void noteStore(const sema::Symbol& variable, const sema::Expression& value);
    // The variable may get any value, for instance through its address.
    void noteUnknownStore(const sema::Symbol& variable);
    // An assignment by the program's own code. Only those to an element or through a pointer matter.
    void noteIndirectStore(const sema::Expression& place, const sema::Expression& value);
    // A place that may get any value, as the target of `a, b = f()` does.
    void noteUnknownWrite(const sema::Expression& place);
    // The address of an Indirect, which lowering may take apart without reporting it as a value.
    void noteDereference(const sema::Expression& address);
    // A builtin or a call, before its arguments are reported.
    void noteCall(const sema::Expression& call);
    // Code that the IR does not show may write the variable.
    void noteExposed(const sema::Variable& variable);

    // Ends a round, and gives whether the program must be lowered again.
    bool needsAnotherRound();

private:
    // What a guess is about: a sema::Type or a sema::Variable. Only its identity matters.
    using Subject = const void*;

    bool guess(Subject subject);
    void refute(Subject subject);
    void refutePointersIn(const sema::Type& holder);
    bool isEvenType(const sema::Type& pointer);
    bool isEvenVariable(const sema::Variable& variable);
    bool isEvenBinary(const sema::Expression& value);

    void noteRetyping(const sema::Expression& source, const sema::Type& type);
    void noteRetypingsIn(const sema::Expression& value);
    void noteBuiltin(const sema::Expression& call);

    bool isGuessing;
    int rounds = 0;
    bool wasWrong = false;       // in this round
    std::set<Subject> reliedOn;  // in this round

    // The rest lasts from round to round.
    std::set<Subject> refuted;
    std::set<const sema::Type*> refutedStructs;  // those whose fields refutePointersIn has visited
    Overlays overlays;
};

// Whether the layout is free to put a variable of the type at an odd address: a string or a one-byte scalar. Arrays and
// structs, whose scalarSize is 0, are always aligned, even byte arrays, since programs lay structs over those.
inline bool mayBeOdd(const sema::Type& type) { return type.isString || type.scalarSize == 1; }

}  // namespace poly8::lower
