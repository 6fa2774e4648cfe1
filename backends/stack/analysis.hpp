// The deepest use of the stack in one assembled program, with one level of each recursion.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "backends/stack/paths.hpp"
#include "backends/stack/stack.hpp"

namespace poly8::stack {

class Analysis {
public:
    Analysis(const assembler::Assembled& whole, const ir::Module& module, const Sources& texts);

    // Gives `host`, `calls`, `interrupts` and `room`, and sets `floor`.
    Usage measure();

    // Reports that the deepest path does not fit.
    void refuse(const Usage& usage, Diagnostics& diagnostics) const;

    bool isOwn(Span span) const { return span.valid() && !sources.file(span.file).isLibrary; }
    std::string subOf(NodeId node) const { return assembled.qualifiedName(graph.steps[node].line->chunk->owner); }

    const Graph graph;
    const Paths paths;
    const Depths depths;
    const std::set<EdgeId> restarts;
    uint32_t floor = 0;  // the stack's lowest address

private:
    NodeId deepestOf(const std::vector<NodeId>& nodes) const;
    std::vector<EdgeId> pathFrom(NodeId node) const;
    int32_t interruptDepth() const;
    uint32_t floorBelow(uint32_t top) const;
    uint32_t aboveFixedMemory(uint32_t lowest, uint32_t top);

    const assembler::Assembled& assembled;
    const Machine& machine;
    const Sources& sources;
    const Reservation* beneath = nullptr;  // what sets `floor`, if anything does
};

}  // namespace poly8::stack
