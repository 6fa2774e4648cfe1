// The ROM's routines need three things wherever the program computes: that the ROM is visible, that their part of zero
// page is left alone, and that no other computation is under way. Prog8 leaves all three to the programmer. Here no
// flow of control is followed, so a program that endangers one of them anywhere does without the ROM.
#include "backends/lower/rom_floats/obstacles.hpp"

#include <algorithm>

#include "backends/lower/passes.hpp"
#include "stdlib/names.hpp"
#include "support/text.hpp"

namespace poly8::lower {
namespace {

// The X16's ROM bank with BASIC and the float routines, which start-up code selects.
constexpr uint64_t kBasicBank = 4;

// Memory that the program names by its address.
struct Claim {
    AddressRange range;
    Span span;
};

// Of a write whose size is not known, only the start counts.
std::vector<Claim> writtenAddresses(const ir::Module& module, const std::vector<FixedWrite>& writes) {
    std::vector<Claim> claims;
    for (const FixedWrite& write : writes) {
        if (write.symbol != SymbolId::None && module[write.symbol].kind != ir::SymbolKind::Fixed) continue;
        const uint32_t size = write.isExact ? std::max(write.size, 1U) : 1;
        claims.push_back({{write.address, write.address + size - 1}, write.span});
    }
    return claims;
}

bool isBankSelector(const ir::Symbol& symbol) {
    // Assembly names a stub, whose name has an ending.
    return std::ranges::any_of(library::kRomBankSelectors,
                               [&](const char* name) { return symbol.name.starts_with(name); });
}

// Whether the assembly that makes this write selects a bank only for a while, and runs no compiled code meanwhile:
//
//     lda $01 / pha / stz $01 / jsr MEMTOP / pla / sta $01
bool restoresBank(const Lowering& lowering, const FixedWrite& write) {
    const ir::Module& module = lowering.module;
    const auto piece = std::ranges::find_if(module.assembly, [&](const ir::Assembly& each) {
        return each.span.file == write.span.file && each.span.begin <= write.span.begin &&
               write.span.begin < each.span.end;
    });
    if (!write.isAssembly || piece == module.assembly.end()) return false;

    const auto isCompiled = [&](SymbolId id) {
        return module[id].kind == ir::SymbolKind::Function &&
               module[module[id].function].kind == ir::FunctionKind::Code;
    };

    // `l` for each load of the register and `s` for each store.
    std::string accesses;
    for (const std::string_view line : split(piece->text, '\n')) {
        const std::string_view code = trim(line.substr(0, line.find(';')));
        const size_t gap = code.find_last_of(" \t");
        if (gap == std::string_view::npos || parseNumber(code.substr(gap + 1)) != write.address) continue;

        constexpr size_t kMnemonicLength = 3;
        const std::string before = lowercase(trim(code.substr(0, gap)));
        if (before.size() >= kMnemonicLength) accesses += before[before.size() - kMnemonicLength];
    }
    return accesses.starts_with('l') && accesses.ends_with("ss") && std::ranges::none_of(piece->references, isCompiled);
}

// Where the program selects a ROM bank that may not be BASIC's, if it does.
std::optional<Span> findBankSelection(const Lowering& lowering, const std::vector<FixedWrite>& writes) {
    const ir::Module& module = lowering.module;
    if (!module.machine.romBankRegister) return std::nullopt;

    for (const FixedWrite& write : writes) {
        const bool isByNumber = write.symbol == SymbolId::None || module[write.symbol].kind == ir::SymbolKind::Fixed;
        const bool selects = isByNumber && write.isExact && write.address == *module.machine.romBankRegister;
        if (selects && !restoresBank(lowering, write)) return write.span;
    }

    for (const ir::Assembly& piece : module.assembly) {
        const bool selects =
            std::ranges::any_of(piece.references, [&](SymbolId id) { return isBankSelector(module[id]); });
        if (selects && piece.span.valid() && !lowering.isInLibrary(piece.span)) return piece.span;
    }

    for (const FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        if (function.is(ir::FromLibrary)) continue;
        for (const ir::Instruction& call : function.values) {
            if (call.op != Op::Call || !isBankSelector(module[call.symbol])) continue;
            if (call.operands.empty() || !function.isConstant(call.operands[0], kBasicBank)) return call.span;
        }
    }
    return std::nullopt;
}

bool asksForProgramEnd(const ir::Module& module) {
    const auto isProgramEnd = [&](const ir::Instruction& value) {
        return value.op == Op::Address && module[value.symbol].assemblyName == library::kProgramEndLabel;
    };
    return std::ranges::any_of(module.functions, [&](const ir::Function& function) {
        return !function.is(ir::FromLibrary) && std::ranges::any_of(function.values, isProgramEnd);
    });
}

bool touchesFloatBytes(const ZeroPage& page, AddressRange range) {
    for (uint32_t address = range.first; address <= std::min<uint32_t>(range.last, UINT8_MAX); ++address)
        if (page.isForRomFloats(address)) return true;
    return false;
}

}  // namespace

void refuseRomFloats(Diagnostics& diagnostics, Span span, const std::string& reason) {
    diagnostics.error(span, "the ROM's floats cannot be used: " + reason).note({}, "build with '--floats own'");
}

std::string whyNoRomFloats(sema::Program& program, const Machine& machine, const Settings& settings) {
    if (machine.romFloats == RomFloats::None) return "the target " + machine.name + " has none";
    if (machine.rom || settings.romable) return "the program is itself in ROM";

    const bool takesFloatBytes =
        settings.zeroPageMode == ZeroPageMode::KernalSafe || settings.zeroPageMode == ZeroPageMode::Full;
    if (settings.choosesZeroPageMode && takesFloatBytes) return "%zeropage takes their part of zero page";

    const bool raisesMemtop =
        machine.basicRom && settings.memtop != machine.memtop && settings.memtop > machine.basicRom->first;
    if (raisesMemtop) return "%memtop takes the memory under BASIC";

    const bool lacksRoutines =
        program.findBlock(library::kFloatsBlock) != nullptr && program.findBlock(library::kRomMathBlock) == nullptr;
    return lacksRoutines ? std::string("the module 'floats' has no block '") + library::kRomMathBlock + "'" : "";
}

void refuseRomFloatsInProgram(Lowering& lowering, const std::vector<FixedWrite>& writes) {
    const ir::Module& module = lowering.module;
    const Machine& machine = lowering.machine;
    const auto refuse = [&](Span span, const char* reason) { refuseRomFloats(lowering.diagnostics, span, reason); };

    if (machine.processorPort && switchesRoms(module, writes)) return refuse({}, "the program switches the ROMs");
    if (const std::optional<Span> span = findBankSelection(lowering, writes))
        return refuse(*span, "this selects another ROM bank");

    std::vector<Claim> claims = writtenAddresses(module, writes);
    for (const Reservation& each : lowering.settings.reserved)
        if (each.kind == Reservation::Kind::Mapped || each.kind == Reservation::Kind::Library)
            claims.push_back({each.range, each.span});
    for (const Claim& claim : claims) {
        if (machine.basicRom && machine.basicRom->overlaps(claim.range))
            return refuse(claim.span, "the program uses the memory under BASIC");
        if (touchesFloatBytes(machine.zeroPage, claim.range))
            return refuse(claim.span, "the program uses their part of zero page");
    }

    // Nothing says how far a heap grows.
    if (machine.basicRom && asksForProgramEnd(module)) refuse({}, "the memory after sys.progend() reaches under BASIC");
}

void refuseRomFloatsInHandlers(const ir::Module& module, Diagnostics& diagnostics) {
    if (!module.settings.romFloats) return;

    const auto isRomRoutine = [](const std::string& name) {
        return library::isInBlock(name, library::kRomMathBlock) || name == library::kLoadFac1 ||
               name == library::kStoreFac1;
    };
    for (const FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        if (!function.is(ir::InInterrupt)) continue;
        for (const ir::Block& block : function.blocks)
            for (const ValueId value : block.code)
                if (function[value].op == Op::Call && isRomRoutine(module[function[value].symbol].name))
                    return refuseRomFloats(diagnostics, function[value].span, "this may run in an interrupt");
    }
}

}  // namespace poly8::lower
