// In the texts, t0 to t11 are cells, `inner` is the helper that one builds on, and `low` and `high` are the tables
// of quarter squares: a * b = (a + b)^2 / 4 - (a - b)^2 / 4. A semicolon separates instructions here.
#include "backends/mos6502/split/helpers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace poly8::mos6502 {
namespace {

struct Recipe {
    std::string name;
    std::string parameters;  // one character a byte: a register, or a cell's number in hexadecimal
    std::string results;
    std::string clobbers;
    uint32_t cells = 0;
    std::string text;
    uint32_t squares = 0;
    std::optional<Helper> inner;
};

// The pattern once for each byte, with {0}, {1} and {2} standing for that byte of three operands.
std::string eachByte(uint32_t size, const char* pattern, uint32_t from = 0) {
    std::string text;
    for (uint32_t i = from; i < size; ++i) {
        const auto cell = [&](uint32_t operand) { return fmt::format("t{}", operand * size + i); };
        text += fmt::format(fmt::runtime(pattern), cell(0), cell(1), cell(2));
    }
    return text;
}

std::string cellDigits(uint32_t first, uint32_t count) { return std::string("0123456789ab").substr(first, count); }

// a * b = -a * -b, and a small negative multiplier would take all sixteen rounds.
std::string negateBoth() {
    return "bit t3; bpl _positive; sec;" + eachByte(2, "lda #0; sbc {0}; sta {0};") + "sec;" +
           eachByte(2, "lda #0; sbc {1}; sta {1};") + "_positive: ";
}

Recipe multiply32() {
    return {"multiply_32",
            "01234567",
            "89ab",
            "A",
            12,
            "lda #0;" + eachByte(4, "sta {2};") + "_bit: lsr t7; ror t6; ror t5; ror t4; bcc _next; clc;" +
                eachByte(4, "lda {2}; adc {0}; sta {2};") + "_next: asl t0;" + eachByte(4, "rol {0};", 1) + "lda t4;" +
                eachByte(4, "ora {1};", 1) + "bne _bit; rts"};
}

// `start` may lower the count of bits in X.
Recipe divide(const std::string& name, uint32_t size, const std::string& start = "") {
    const std::string compare =
        fmt::format("lda t{}; cmp t{};", 2 * size, size) + eachByte(size, "lda {2}; sbc {1};", 1);
    return {name,
            cellDigits(0, 2 * size),
            cellDigits(0, size) + cellDigits(2 * size, size),
            "AX",
            3 * size,
            "lda #0;" + eachByte(size, "sta {2};") + fmt::format("ldx #{};", 8 * size) + start + "_bit: asl t0;" +
                eachByte(size, "rol {0};", 1) + eachByte(size, "rol {2};") + compare + "bcc _next;" +
                eachByte(size, "lda {2}; sbc {1}; sta {2};") + "inc t0; _next: dex; bne _bit; rts"};
}

// The signs of the quotient and of the remainder wait on the stack.
Recipe signedDivide(uint32_t size, Helper inner) {
    const auto negated = [&](const char* label, const char* pattern) {
        return fmt::format("{0}: bpl {0}_done; sec;", label) + eachByte(size, pattern) + label + "_done: rts;";
    };
    const std::string keepRemainder = size == 1 ? "sta t2;" : "";
    return {fmt::format("signed_divide_{}", 8 * size),
            cellDigits(0, 2 * size),
            cellDigits(0, size) + cellDigits(2 * size, size),
            "AXY",
            3 * size,
            fmt::format("lda t{0}; pha; eor t{1}; pha; lda t{0}; jsr _first; lda t{1}; bpl _divide; sec;", size - 1,
                        2 * size - 1) +
                eachByte(size, "lda #0; sbc {1}; sta {1};") + "_divide: jsr inner;" + keepRemainder +
                "pla; jsr _first; pla;" + negated("_rest", "lda #0; sbc {2}; sta {2};") +
                negated("_first", "lda #0; sbc {0}; sta {0};"),
            0,
            inner};
}

// From A and the given cell, leaves their distance in Y, and their sum in X and the carry.
std::string sumAndDistance(const char* cell, const char* label) {
    return fmt::format("tax; sec; sbc {0}; bcs {1}; eor #255; adc #1; {1}: tay; txa; clc; adc {0}; tax;", cell, label);
}

std::string lowProduct(const char* cell, const std::string& label) {
    return sumAndDistance(cell, (label + "_apart").c_str()) +
           fmt::format("lda low,x; bcc {0}; lda low+256,x; {0}: sec; sbc low,y;", label + "_small");
}

Recipe recipeFor(Helper helper, bool forSpeed) {
    switch (helper) {
        case Helper::Multiply8:
            return {"multiply_8", "01", "A",
                    "A",          2,    "lda #0; _bit: lsr t1; bcc _next; clc; adc t0; _next: asl t0; bne _bit; rts"};
        case Helper::Multiply8To16:
            return {"multiply_8_to_16",
                    "01",
                    "0A",
                    "AX",
                    2,
                    "lda #0; ldx #8; lsr t0; _bit: bcc _next; clc; adc t1; _next: ror a; ror t0; dex; bne _bit; rts"};
        case Helper::Multiply16:
            return {"multiply_16",
                    "0123",
                    "AX",
                    "AXY",
                    4,
                    (forSpeed ? negateBoth() : "") +
                        "lda #0; tax; _bit: lsr t3; ror t2; bcc _next; clc; adc t0; tay; txa; adc t1; tax; tya;"
                        "_next: asl t0; rol t1; ldy t2; bne _bit; ldy t3; bne _bit; rts"};
        case Helper::Multiply32: return multiply32();
        case Helper::Multiply8ByTable:
            return {"multiply_8_by_table", "A0", "A", "AXY", 1, lowProduct("t0", "_product") + "rts", 511};
        case Helper::Multiply8To16ByTable:
            return {"multiply_8_to_16_by_table",
                    "A0",
                    "1A",
                    "AXY",
                    2,
                    sumAndDistance("t0", "_apart") +
                        "bcs _large; sec; lda low,x; sbc low,y; sta t1; lda high,x; sbc high,y; rts;"
                        "_large: lda low+256,x; sbc low,y; sta t1; lda high+256,x; sbc high,y; rts",
                    511};
        case Helper::SignedMultiply8To16ByTable:  // of operands that have 128 added, so that their sum has 256
            return {"signed_multiply_8_to_16_by_table",
                    "A0",
                    "1A",
                    "AXY",
                    2,
                    sumAndDistance("t0", "_apart") +
                        "bcc _negative; lda low,x; sbc low,y; sta t1; lda high,x; sbc high,y; rts;"
                        "_negative: eor #255; tax; sec; lda low+1,x; sbc low,y; sta t1; lda high+1,x; sbc high,y; rts",
                    257};
        case Helper::Multiply16ByTable:
            return {"multiply_16_by_table",
                    "2304",
                    "1A",
                    "AXY",
                    5,
                    "lda t3; beq _second; cmp #255; bne _one; lda #0; sbc t0; jmp _first; _one: " +
                        lowProduct("t0", "_one") +
                        "_first: sta t3; _second: lda t4; beq _lows; cmp #255; bne _other; lda t3; sbc t2; jmp _both; "
                        "_other: " +
                        lowProduct("t2", "_other") +
                        "clc; adc t3; _both: sta t3; _lows: lda t2; jsr inner; clc; adc t3; rts",
                    511,
                    Helper::Multiply8To16ByTable};
        case Helper::Divide8:
            return {
                "divide_8",
                "01",
                "0A",
                "AX",
                2,
                "lda #0; ldx #8; asl t0; _bit: rol a; cmp t1; bcc _next; sbc t1; _next: rol t0; dex; bne _bit; rts"};
        case Helper::Divide16By8:
            return {"divide_16_by_8",
                    "012",
                    "01A",
                    "AX",
                    3,
                    "lda #0; ldx #16; _bit: asl t0; rol t1; rol a; bcs _fits; cmp t2; bcc _next;"
                    "_fits: sbc t2; inc t0; _next: dex; bne _bit; rts"};
        case Helper::Divide16: return divide("divide_16", 2);
        case Helper::Divide32: return divide("divide_32", 4);
        case Helper::QuickDivide16By8:
            return {
                "quick_divide_16_by_8",
                "012",
                "01A",
                "AX",
                3,
                "lda t1; ldx #0; cmp t2; bcs _both; stx t1; bcc _low;"
                "_both: txa; ldx #8; asl t1; _high: rol a; cmp t2; bcc _less; sbc t2; _less: rol t1; dex; bne _high;"
                "_low: ldx #8; asl t0; _bit: rol a; bcs _over; cmp t2; bcc _next; _over: sbc t2; sec;"
                "_next: rol t0; dex; bne _bit; rts"};
        case Helper::QuickDivide16:  // a divisor of two bytes leaves a quotient of one
            return {"quick_divide_16",
                    "0123",
                    "0145",
                    "AXY",
                    6,
                    "ldx t3; bne _wide; stx t5; jsr inner; sta t4; rts;"
                    "_wide: lda t1; ldx #0; stx t1; stx t5; ldx #8; asl t0;"
                    "_bit: rol a; rol t5; ldy t5; cpy t3; bcc _next; bne _fits; cmp t2; bcc _next;"
                    "_fits: sbc t2; tay; lda t5; sbc t3; sta t5; tya; _next: rol t0; dex; bne _bit; sta t4; rts",
                    0,
                    Helper::QuickDivide16By8};
        case Helper::QuickDivide32:  // skips the dividend's leading zero bytes
            return divide("quick_divide_32", 4,
                          "lda t4; ora t5; ora t6; ora t7; beq _bit; _byte: lda t3; bne _bit;"
                          "lda t2; sta t3; lda t1; sta t2; lda t0; sta t1; lda #0; sta t0;"
                          "txa; sec; sbc #8; tax; bne _byte; rts;");
        case Helper::SignedDivide8: return signedDivide(1, Helper::Divide8);
        case Helper::SignedDivide16: return signedDivide(2, forSpeed ? Helper::QuickDivide16 : Helper::Divide16);
        case Helper::SignedDivide32: return signedDivide(4, forSpeed ? Helper::QuickDivide32 : Helper::Divide32);
    }
    return {};
}

std::string linesOf(const std::string& text) {
    std::string lines = " ";
    for (const char character : text) character == ';' ? lines += "\n " : lines += character;
    return lines + "\n";
}

Register registerNamed(char letter) { return letter == 'A' ? A : letter == 'X' ? X : Y; }

std::vector<Spot> spotsOf(const std::string& letters, const std::vector<Address>& cells) {
    std::vector<Spot> spots;
    for (const char letter : letters) {
        const size_t number = cellDigits(0, 12).find(letter);
        spots.push_back(number == std::string::npos ? inRegister(registerNamed(letter)) : inMemory(cells[number]));
    }
    return spots;
}

}  // namespace

const HelperRoutine& Helpers::routine(Helper helper, PoolId pool) {
    const auto [entry, isNew] = routines.try_emplace({helper, pool});
    HelperRoutine& made = entry->second;
    if (!isNew) return made;
    const Recipe recipe = recipeFor(helper, module.settings.optimization == Optimization::Speed);
    const std::string name = pool == kMainPool ? recipe.name : fmt::format("{}_{}", recipe.name, pool);
    ir::Function& function = module[module.addFunction({.name = name, .assemblyName = "prog8_" + name}, {})];
    ir::Assembly piece{.text = linesOf(recipe.text), .scope = function.scope, .unknownEffects = false};
    const auto alias = [&](const std::string& shortName, ir::SymbolId target) {
        piece.references.push_back(target);
        module.add(ir::Symbol{.kind = ir::SymbolKind::Alias,
                              .name = name + "." + shortName,
                              .assemblyName = shortName,
                              .scope = function.scope,
                              .target = target});
    };
    for (uint32_t number = 0; number < recipe.cells; ++number) {
        made.cells.push_back(frames.single(pool, number));
        made.convention.written.insert(frames.numberOf(made.cells.back()).value_or(0));
        alias(fmt::format("t{}", number), made.cells.back().symbol);
    }
    if (recipe.inner) alias("inner", routine(*recipe.inner, pool).symbol);
    if (recipe.squares != 0) alias("low", quarterSquares(false, recipe.squares));
    if (recipe.squares != 0 && recipe.results.size() > 1) alias("high", quarterSquares(true, recipe.squares));
    function.kind = ir::FunctionKind::Assembly;
    function.traits = ir::FromLibrary;
    function.assembly = {module.add(std::move(piece))};
    made.symbol = function.symbol;
    made.convention.parameters = spotsOf(recipe.parameters, made.cells);
    made.convention.results = spotsOf(recipe.results, made.cells);
    made.convention.clobbers = 0;
    for (const char letter : recipe.clobbers) made.convention.clobbers |= bitOf(registerNamed(letter));
    return made;
}

ir::SymbolId Helpers::addTable(const std::string& name) {
    return module.add(ir::Symbol{
        .name = name, .assemblyName = "prog8_" + name, .traits = ir::ReadOnly | ir::NotZeroPage, .region = 0});
}

ir::SymbolId Helpers::quarterSquares(bool high, uint32_t count) {
    ir::SymbolId& id = squares[high ? 1 : 0];
    if (id == ir::SymbolId::None) id = addTable(high ? "quarter_squares_high" : "quarter_squares_low");
    ir::Symbol& table = module[id];
    for (; table.size < count; ++table.size)
        table.initial.push_back(static_cast<uint8_t>(table.size * table.size / 4 >> (high ? 8 : 0)));
    return id;
}

ir::SymbolId Helpers::powersOfTwo() {
    if (powers != ir::SymbolId::None) return powers;
    powers = addTable("powers_of_two");
    module[powers].initial = {1, 2, 4, 8, 16, 32, 64, 128};
    module[powers].size = 8;
    return powers;
}

}  // namespace poly8::mos6502
