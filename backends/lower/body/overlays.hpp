// Finds the types that a program lays over untyped memory whose bytes may also get there in another way. A pointer in
// such memory may have any value, which matters on the 68000 (alignment.hpp).
//
//     pointer room = memory("room", 400, 2)
//     ^^Node first = room                     an overlay: the links in `room` are only ever stored as links
//     sys.memcopy(saved, room, 400)           now they may be anything
//
// This is an escape analysis that ignores the order of statements. A *buffer* is an array, a memory() block or any
// other variable whose address is taken. A *holder* is an ordinary variable that keeps an untyped address. An address
// is followed through casts, sums and holders, and all the variables that meet on the way form one *group*, as in
// Steensgaard's points-to analysis. A group is *tainted* if its memory has initial values or is written without a type,
// if its address goes anywhere else, or if one of its holders gets an address from anywhere else.
//
// So a write through an address of unknown origin needs no attention: it can reach only memory that is tainted.
#pragma once

#include <map>
#include <unordered_set>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::lower {

// Whether the variable keeps an untyped address, and every store to it is in sight. A parameter gets its values from
// calls, a memory-mapped variable from anywhere, and one that is @shared from assembly.
bool isHolder(const sema::Variable& variable);

class Overlays {
public:
    // A value that lowering computes. Unless one of the next three has been told of it first, the addresses in it
    // escape.
    void noteValue(const sema::Expression& value);
    // The memory at the address is taken for a `type`. Gives false if it is unknown what memory that is.
    bool noteOverlay(const sema::Expression& address, const sema::Type& type);
    void noteAssignment(const sema::Variable& holder, const sema::Expression& value);
    // An address that is used on the spot, and not kept. If bytes are written there, the caller must taint it.
    void noteTransient(const sema::Expression& address);

    void taint(const sema::Symbol& variable);
    void taintPlace(const sema::Expression& part);
    void taintAddressesIn(const sema::Expression& value);

    // The types that lie over a tainted group, or share a group with another type.
    std::vector<const sema::Type*> unreliableTypes();

private:
    // What an address is computed from, apart from offsets.
    struct Sources {
        std::vector<const sema::Symbol*> variables;  // buffers and holders
        bool hasPrevious = false;                    // the old value of an assignment's target
        bool hasUnknown = false;                     // a value that is loaded, passed in, returned or typed
    };

    struct Overlay {
        const sema::Symbol* variable;
        const sema::Type* type;
    };

    void findSources(const sema::Expression& address, Sources& sources);
    void findBuffer(const sema::Expression& part, Sources& sources);
    const sema::Symbol* groupOf(const sema::Symbol* variable);
    void join(const sema::Symbol* variable, const Sources& sources);

    // A union-find forest. A variable with no entry is a root, and stands for its group.
    std::map<const sema::Symbol*, const sema::Symbol*> parents;
    std::unordered_set<const sema::Symbol*> tainted;  // a group is tainted if any of its members is here
    std::vector<Overlay> overlays;
    std::unordered_set<const sema::Expression*> accountedFor;  // the values that noteValue passes over
};

}  // namespace poly8::lower
