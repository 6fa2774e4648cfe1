// The directives that run their block once, in changed surroundings: in a scope of its own, at other addresses, or with
// some setting. Each changes the interpreter's state, runs the body, and puts the state back. It must do so
// after a mistake too, such as a faulty label, since the main loop goes on with the next statement.
//
// A label in front of a block gets the block's size, for size(label).
//
// The directives are 64tass's. A statement's `next` is the one that divides or closes its block, or 0 if it opens none.
// At a position with kNoSegment, statements advance the address and so give values to labels, but leave no bytes.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "backends/assembler/language/interpreter.hpp"

namespace poly8::assembler {

// Every block starts here. control.cpp has conditions and loops, and macros.cpp definitions.
void Interpreter::executeBlock(Body body) {
    // For these the label is more than the current address, so they define it themselves.
    const OperationGroup group = groupOf(body.head().operation);
    if (group == OperationGroup::Definition) return defineMacro(body);
    if (group == OperationGroup::Scope) return runScope(body);
    if (group == OperationGroup::Placement) return runElsewhere(body);

    const SymbolId label = defineLabel(body.head());
    const int64_t start = emitter.position.address;
    if (group == OperationGroup::Condition)
        runCondition(body);
    else if (group == OperationGroup::Loop)
        runLoop(body);
    else
        runOtherBlock(body);
    setSizeSince(label, start);
}

void Interpreter::runOtherBlock(Body body) {
    const Statement& head = body.head();
    switch (head.operation) {
        case Operation::Weak: {
            const Temporarily weakly(inWeak, true);
            return runBody(body);
        }

        // Inside `.with tools`, `jsr clear` is `jsr tools.clear`.
        case Operation::With: {
            const SymbolId opened = find(head.operands);
            if (opened == SymbolId::None) throw AssemblyError{"there is no such scope", head.operands};
            const Temporarily restored(openedScopes, openedScopes);
            openedScopes.push_back(opened);
            return runBody(body);
        }

        // A bare `.encode` changes nothing itself, but confines any `.enc` inside it.
        case Operation::Encode: {
            const Temporarily restored(encoding, encoding);
            if (!head.operands.empty()) encoding = stringOf(head.operands);
            return runBody(body);
        }

        // A branch or an index that crosses a page costs a cycle, which timed code guards against with `.page`.
        case Operation::Page: {
            const int64_t start = emitter.position.address;
            runBody(body);
            const int64_t last = std::max(start, emitter.position.address - 1);
            if ((start >> 8) != (last >> 8))
                fault({}, fmt::format("this block runs from ${:04x} to ${:04x}, across a page", start, last));
            return;
        }

        // The body of `.comment` is not run.
        default: return;
    }
}

// ---- Scopes, structs and unions

// The scope for the names inside a block or a macro's call: its label, so that `label.name` reaches them, or else a
// nameless one.
SymbolId Interpreter::scopeFor(SymbolId label) {
    return label != SymbolId::None ? label : symbols.declareNameless(scope, Nameless::Scope, emitter.span);
}

// As in 64tass, a `.proc` that nothing names is left out. True if this one is. Its name is defined all the same,
// without a value, so that a use can find it and mark it for the next pass.
bool Interpreter::skipUnusedProc(const Statement& head) {
    const SymbolId id = declare(head.label, SymbolKind::Label);
    if (symbols[id].used) return false;

    if (claim(id, head.label)) symbols.define(id, {});
    return true;
}

// `.proc`, `.block` and `.namespace` only give their body a scope. A struct or a union with a name defines a type:
//
//     point  .struct            no bytes here; point.x is 0, point.y is 2, and size(point) is 4
//     x      .word \1
//     y      .word \2
//            .endstruct
//     home   .dstruct point, 10, 20      four bytes here; home.y is the address of the 20
//
// So a type is a macro, which is run once at address 0 to measure it. Without a name, a struct or a union only groups
// fields where it stands, and these belong to the scope around it.
void Interpreter::runScope(Body body) {
    const Statement& head = body.head();
    if (head.operation == Operation::Proc && skipUnusedProc(head)) return;

    // A named struct inside another is also a field of that one, so its offsets go on from there.
    const bool hasFields = isStructOrUnion(head.operation);
    const bool isType = hasFields && !head.label.empty();
    const bool startsAtZero = isType && !inStruct;
    std::optional<Temporarily<Emitter::Position>> atZero;
    if (startsAtZero) atZero.emplace(emitter.position, Emitter::Position{kNoSegment, 0});

    const int64_t start = emitter.position.address;
    const SymbolId label = defineLabel(head);
    const Temporarily inside(scope, isType || !hasFields ? scopeFor(label) : scope);
    const Temporarily amongFields(inStruct, hasFields);

    if (isType && label != SymbolId::None) {
        const Macro type{body.text, body.opener, head.next};
        symbols[label].macro = std::make_shared<Macro>(type);
        const TextPointer fields = expand(type, {});
        runFields(head, fields, 0, static_cast<uint32_t>(fields->statements.size()));
    } else {
        runFields(head, body.text, body.opener + 1, head.next);
    }

    setSizeSince(label, start);
}

// Runs the statements [first, end) as the body of `opener`. That is special only for a union, whose fields all start at
// one address and together take the room of the largest.
void Interpreter::runFields(const Statement& opener, const TextPointer& text, uint32_t first, uint32_t end) {
    if (opener.operation != Operation::Union) return runRange(text, first, end);

    const Emitter::Position start = emitter.position;
    int64_t size = 0;
    for (uint32_t at = first; at < end; ++at) {
        // A field is one statement, or a whole block such as an inner struct.
        const uint32_t field = at;
        while (text->statements[at].next != 0) at = text->statements[at].next;

        emitter.position = {kNoSegment, start.address};
        runRange(text, field, at + 1);
        size = std::max(size, emitter.position.address - start.address);
    }

    // The fields' bytes have been dropped, since they lie on each other. In a stored segment that would lose data.
    emitter.position = start;
    emitter.span = opener.span;
    if (start.segment == kNoSegment || !emitter.segments[start.segment].stored)
        emitter.reserve(size);
    else
        emitter.fault(opener.span,
                      "a union can only reserve room: put it in a struct, in .virtual or in the section BSS");
}

// ---- Other addresses

//                       the body's bytes go      its labels count from
//     .section BSS      into that section        the end of that section
//     .virtual $d000    nowhere                  $d000
//     .logical $0300    here                     $0300, where the program will copy them
void Interpreter::runElsewhere(Body body) {
    const Statement& head = body.head();
    const bool isSection = head.operation == Operation::Section;
    const bool isLogical = head.operation == Operation::Logical;

    const bool hasAddress = !isSection && !head.operands.empty();
    const int64_t target = hasAddress ? integerOf(head.operands) : emitter.position.address;
    if (target < 0 || target > 0xffff) throw AssemblyError{fmt::format("{} is not an address", target), head.operands};

    // The label of `.logical` says where the bytes lie, which the code that copies them needs. The label of the other
    // two is an address inside.
    const SymbolId storedLabel = isLogical ? defineLabel(head) : SymbolId::None;
    const Emitter::Position outside = emitter.position;
    const auto outsideSize = [&] { return outside.segment == kNoSegment ? 0 : emitter.segments[outside.segment].size; };
    const uint32_t sizeBefore = outsideSize();

    const size_t segment = isLogical ? outside.segment : kNoSegment;
    const Emitter::Position inside = isSection ? emitter.section(head.operands) : Emitter::Position{segment, target};
    int64_t end = 0;
    {
        const Temporarily elsewhere(emitter.position, inside);
        if (!isLogical) defineLabel(head);
        runBody(body);
        end = emitter.position.address;
    }

    // The outer address advances by what the body has added to the outer segment: all of `.logical`, and also
    // `.section BSS` inside that same section. With no segment to measure, the addresses tell how much that is.
    const bool measuresAddresses = isLogical && outside.segment == kNoSegment;
    const int64_t grown = measuresAddresses ? end - target : outsideSize() - sizeBefore;
    emitter.position.address += grown;
    setSizeSince(storedLabel, outside.address);
}

}  // namespace poly8::assembler
