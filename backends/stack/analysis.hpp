// The deepest use of the stack in one assembled program, with one level of each recursion, and the room that there is
// for it. An Analysis also holds the graph and the paths that the later steps work on.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "backends/stack/paths.hpp"
#include "backends/stack/stack.hpp"

namespace poly8::stack {

class Analysis {
public:
    // It keeps references to `assembled` and `sources`.
    Analysis(const assembler::Assembled& assembled, const ir::Module& module, const Sources& sources);

    // Gives `host`, `calls`, `interrupts` and `room`, and sets `lowestAddress`.
    Usage measure();

    // For a usage whose deepest path does not fit its room.
    void reportOverflow(const Usage& usage, Diagnostics& diagnostics) const;

    // Whether the source is the user's, and not the library's.
    bool isUsers(Span span) const { return sources.isUsers(span); }

    // The qualified name of the sub that an instruction belongs to, which is also its name in the IR.
    std::string subOf(NodeId node) const { return assembled.qualifiedName(graph.lineOf(node).chunk->owner); }

    const Graph graph;
    const Paths paths;
    const Depths depths;
    const std::set<EdgeId> restarts;
    uint32_t lowestAddress = 0;  // that the stack may use

private:
    // The calls and pushes in the user's source that an error points to.
    struct Blame {
        Span first;
        Span last;
        size_t callCount = 0;
    };

    NodeId deepestOf(const std::vector<NodeId>& nodes) const;
    std::vector<EdgeId> deepestPathFrom(NodeId node) const;

    int32_t depthOfInterrupt(NodeId routine) const;
    int32_t depthOfVectoredInterrupts() const;
    int32_t depthOfInstalledInterrupts() const;
    int32_t depthOfAllInterrupts() const;

    uint32_t endOfSegmentsBelow(uint32_t top) const;
    uint32_t findRoom(uint32_t bottom, uint32_t top);
    Blame findBlame(const Usage& usage) const;

    const assembler::Assembled& assembled;
    const Machine& machine;
    const Sources& sources;
    const Reservation* obstacle = nullptr;  // the reserved memory that sets `lowestAddress`, if any does
};

}  // namespace poly8::stack
