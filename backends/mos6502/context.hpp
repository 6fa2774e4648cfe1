// What the stages share while they compile one module.
#pragma once

#include "backends/analysis/program/effects.hpp"
#include "backends/mos6502/split/helpers.hpp"
#include "backends/mos6502/stray_reads.hpp"

namespace poly8::mos6502 {

struct Context {
    explicit Context(ir::Module& whole);

    // Notes instructions that name the symbol: how many, and how often they run in all.
    void noteUse(ir::SymbolId symbol, float count, float runs);

    ir::Module& module;
    analysis::CallGraph graph;
    analysis::Effects effects;
    StrayReads strayReads;
    Frames frames;
    Helpers helpers;
    Weights weights;  // of a cycle that is spent once, and of a byte
    bool optimizes = false;
    bool forSpeed = false;
    bool zeroPageIsTight = false;  // few pointers fit, so none is spent on speed

    // By function.
    std::vector<double> callFrequencies;
    std::vector<PoolId> pools;
    std::vector<Convention> conventions;

    std::vector<float> zeroPageGains;  // by symbol: what it would save there
};

}  // namespace poly8::mos6502
