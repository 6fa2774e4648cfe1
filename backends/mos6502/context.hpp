// What the passes share while they compile one module: its analyses, its settings, and what grows from one function to
// the next, such as the frame cells and the conventions.
#pragma once

#include "backends/analysis/program/effects.hpp"
#include "backends/mos6502/split/helpers.hpp"
#include "backends/mos6502/stray_reads.hpp"

namespace poly8::mos6502 {

struct Context {
    explicit Context(ir::Module& whole);

    // How often the function is estimated to be called in a run of the program, and at least once.
    double callsOf(ir::FunctionId id) const { return std::max(callFrequencies[ir::index(id)], 1.0); }

    // Whether a table or a helper of this size may be added for speed.
    bool affords(int bytes) const { return forSpeed && bytes <= module.settings.allowance.bytes; }

    // Notes that the program would be so many bytes shorter, and so many cycles faster, with the symbol in zero page.
    void addZeroPageGain(ir::SymbolId symbol, float bytes, float cycles);

    ir::Module& module;
    analysis::CallGraph graph;
    analysis::Effects effects;
    StrayReads strayReads;
    Frames frames;
    Helpers helpers;
    Weights weights;               // of a cycle that is spent once in a run of the program, and of a byte
    bool optimizes = false;        // -O2 or -Os
    bool forSpeed = false;         // -O2
    bool zeroPageIsTight = false;  // few pointers fit there, so none is made for speed alone

    // By function.
    std::vector<double> callFrequencies;
    std::vector<PoolId> pools;
    std::vector<Convention> conventions;

    std::vector<float> zeroPageGains;  // by symbol, in the unit of `weights`
};

}  // namespace poly8::mos6502
