// The run-time routines and tables for multiplication and division. Each joins the module when it is first asked for. A
// routine joins as an asmsub, and once for each pool, because its operands are that pool's first cells. So an interrupt
// handler has copies of its own. helper_sources.cpp has their assembly.
#pragma once

#include <map>

#include "backends/mos6502/convention.hpp"

namespace poly8::mos6502 {

// Each takes two operands of the given number of bits, unless its name says otherwise. Divisions give the quotient and
// then the remainder. "ByTable" and "Quick" spend bytes on speed.
enum class Helper : uint8_t {
    Multiply8,
    Multiply8To16,
    Multiply16,
    Multiply16To32,
    Multiply32,
    Multiply8ByTable,
    Multiply8To16ByTable,
    SignedMultiply8To16ByTable,
    Multiply16ByTable,
    Divide8,
    Divide16By8,
    Divide16,
    Divide32,
    QuickDivide16By8,
    QuickDivide16,
    QuickDivide32,
    SignedDivide8,
    SignedDivide16,
    SignedDivide32,
};

enum class Half : uint8_t { Low, High };

struct HelperRoutine {
    ir::SymbolId symbol = ir::SymbolId::None;
    Convention convention;
    std::vector<Address> cells;  // all that it uses
};

class Helpers {
public:
    Helpers(ir::Module& whole, Frames& cells) : module(whole), frames(cells) {}

    const HelperRoutine& routine(Helper helper, PoolId pool);

    // The low or high bytes of n * n / 4, for at least `count` values of n.
    ir::SymbolId quarterSquares(Half half, uint32_t count);
    bool areQuick() const;  // whether helpers take their longer and faster forms
    bool hasSquares() const { return squares[0] != ir::SymbolId::None; }
    ir::SymbolId powersOfTwo();  // 1 to 128

private:
    ir::SymbolId addTable(const std::string& name);

    ir::Module& module;
    Frames& frames;
    std::map<std::pair<Helper, PoolId>, HelperRoutine> routines;
    std::array<ir::SymbolId, 2> squares{ir::SymbolId::None, ir::SymbolId::None};  // by Half
    ir::SymbolId powers = ir::SymbolId::None;
};

}  // namespace poly8::mos6502
