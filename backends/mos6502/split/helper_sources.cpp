// The assembly of the multiplication and division helpers, which compiled code calls. To keep a step on one line, a `/`
// parts instructions here. t0, t1 and so on are *cells*: static bytes for operands and temporaries. A word in two cells
// is written t1:t0 in the comments, with its high byte first.
//
// The loops multiply by shifting and adding, and divide by shifting and subtracting, one bit in each round. The tables
// use a * b = (a + b)^2 / 4 - (a - b)^2 / 4. That is exact although each table entry is rounded down, since a + b and
// a - b are both even or both odd, and so lose the same fraction.
//
// An unsigned division by 0 must give a quotient of all ones. It does so with no test, since 0 fits in every round. The
// remainder never exceeds the dividend's bits that have been shifted in, so it can overflow only where it is narrower
// than the dividend. After a cmp that finds the divisor to fit, the carry is set, which the sbc needs and the quotient
// takes as its next bit.
#include "backends/mos6502/split/helper_sources.hpp"

#include <fmt/core.h>

namespace poly8::mos6502 {
namespace {

constexpr uint32_t kSquaresOfSums = 511;        // two bytes add up to at most 510
constexpr uint32_t kSquaresOfSignedSums = 257;  // two signed bytes add up to no less than -256

// Makes assembly of a text in the short form: one instruction on each line, which starts with a space.
std::string assemblyOf(std::string_view steps) {
    std::string text = " ";
    for (const char character : steps) {
        if (character == '/')
            text += "\n ";
        else
            text += character;
    }
    return text + "\n";
}

// Repeats the pattern for each byte of a number of `size` bytes, from the byte `from` on. The cells hold three such
// numbers in a row, and {0}, {1} and {2} stand for that byte of each.
std::string eachByte(uint32_t size, const char* pattern, uint32_t from = 0) {
    std::string text;
    for (uint32_t i = from; i < size; ++i) {
        const auto cell = [&](uint32_t number) { return fmt::format("t{}", number * size + i); };
        text += fmt::format(fmt::runtime(pattern), cell(0), cell(1), cell(2));
    }
    return text;
}

// For HelperSource::parameters and results.
std::string cellDigits(uint32_t first, uint32_t count) { return std::string("0123456789ab").substr(first, count); }

// A = t0 * t1. It stops when t0 has been shifted to 0, since nothing more could be added.
HelperSource multiply8() {
    return {.name = "multiply_8",
            .parameters = "01",
            .results = "A",
            .clobbers = "A",
            .cellCount = 2,
            .text =
                "lda #0 /"
                "_bit: lsr t1 / bcc _next / clc / adc t0 /"
                "_next: asl t0 / bne _bit / rts"};
}

// A:t0 = t0 * t1. The product is shifted to the right, and its low bits enter t0 as the multiplier's bits leave it.
HelperSource multiply8To16() {
    return {.name = "multiply_8_to_16",
            .parameters = "01",
            .results = "0A",
            .clobbers = "AX",
            .cellCount = 2,
            .text =
                "lda #0 / ldx #8 / lsr t0 /"
                "_bit: bcc _next / clc / adc t1 /"
                "_next: ror a / ror t0 / dex / bne _bit / rts"};
}

// X:A = t1:t0 * t3:t2. It stops when the multiplier t3:t2 has no bits left.
HelperSource multiply16(bool forSpeed) {
    // a * b = -a * -b, and a small negative multiplier would take all sixteen rounds.
    const std::string negateBoth = "bit t3 / bpl _positive / sec /" + eachByte(2, "lda #0 / sbc {0} / sta {0} /") +
                                   "sec /" + eachByte(2, "lda #0 / sbc {1} / sta {1} /") + "_positive: ";
    return {.name = "multiply_16",
            .parameters = "0123",
            .results = "AX",
            .clobbers = "AXY",
            .cellCount = 4,
            .text = (forSpeed ? negateBoth : "") +
                    "lda #0 / tax /"
                    "_bit: lsr t3 / ror t2 / bcc _next /"
                    "clc / adc t0 / tay / txa / adc t1 / tax / tya /"  // X:A += t1:t0, with the low byte waiting in Y
                    "_next: asl t0 / rol t1 / ldy t2 / bne _bit / ldy t3 / bne _bit / rts"};
}

// A:t4:t0:t1 = t1:t0 * t3:t2, like multiply8To16, for each byte of t1:t0 in turn.
HelperSource multiply16To32() {
    return {.name = "multiply_16_to_32",
            .parameters = "0123",
            .results = "104A",
            .clobbers = "AXY",
            .cellCount = 5,
            .text =
                "lda #0 / sta t4 /"
                "jsr _byte / ldx t0 / ldy t1 / stx t1 / sty t0 /"
                "_byte: ldx #8 / lsr t0 /"
                "_bit: bcc _next / tay / clc / lda t4 / adc t2 / sta t4 / tya / adc t3 /"
                "_next: ror a / ror t4 / ror t0 / dex / bne _bit / rts"};
}

// The third number = the first * the second, like multiply16.
HelperSource multiply32() {
    std::string text = "lda #0 /" + eachByte(4, "sta {2} /");
    text += "_bit: lsr t7 / ror t6 / ror t5 / ror t4 / bcc _next /";
    text += "clc /" + eachByte(4, "lda {2} / adc {0} / sta {2} /");
    text += "_next: asl t0 /" + eachByte(4, "rol {0} /", 1);
    text += "lda t4 /" + eachByte(4, "ora {1} /", 1) + "bne _bit / rts";
    return {.name = "multiply_32",
            .parameters = "01234567",
            .results = "89ab",
            .clobbers = "A",
            .cellCount = 12,
            .text = text};
}

// From A and the cell, makes the two indexes into the tables: |A - cell| in Y, and A + cell in X, with its ninth bit in
// the carry. After a borrow the carry is clear, so `eor #255 / adc #1` negates.
std::string sumAndDistance(const char* cell, const std::string& label) {
    return fmt::format(
        "tax / sec / sbc {0} / bcs {1} / eor #255 / adc #1 /"
        "{1}: tay / txa / clc / adc {0} / tax /",
        cell, label);
}

// A = the low byte of A * cell. `label` starts the names of its labels.
std::string lowProduct(const char* cell, const std::string& label) {
    return sumAndDistance(cell, label + "_apart") +
           fmt::format("lda low,x / bcc {0} / lda low+256,x / {0}: sec / sbc low,y /", label + "_small");
}

// A = A * t0
HelperSource multiply8ByTable() {
    return {.name = "multiply_8_by_table",
            .parameters = "A0",
            .results = "A",
            .clobbers = "AXY",
            .cellCount = 1,
            .squareCount = kSquaresOfSums,
            .text = lowProduct("t0", "_product") + "rts"};
}

// A:t1 = A * t0. At _large the sum's carry serves as the sec.
HelperSource multiply8To16ByTable() {
    return {.name = "multiply_8_to_16_by_table",
            .parameters = "A0",
            .results = "1A",
            .clobbers = "AXY",
            .cellCount = 2,
            .squareCount = kSquaresOfSums,
            .text = sumAndDistance("t0", "_apart") +
                    "bcs _large /"
                    "sec / lda low,x / sbc low,y / sta t1 / lda high,x / sbc high,y / rts /"
                    "_large: lda low+256,x / sbc low,y / sta t1 / lda high+256,x / sbc high,y / rts"};
}

// A:t1 = A * t0, for signed operands that have 128 added. Their distance is the true one, and their sum has 256 added.
// So with the carry set X is the true sum. Otherwise that is negative, and its magnitude is (X ^ 255) + 1.
HelperSource signedMultiply8To16ByTable() {
    return {.name = "signed_multiply_8_to_16_by_table",
            .parameters = "A0",
            .results = "1A",
            .clobbers = "AXY",
            .cellCount = 2,
            .squareCount = kSquaresOfSignedSums,
            .text = sumAndDistance("t0", "_apart") +
                    "bcc _negative /"
                    "lda low,x / sbc low,y / sta t1 / lda high,x / sbc high,y / rts /"
                    "_negative: eor #255 / tax /"
                    "sec / lda low+1,x / sbc low,y / sta t1 / lda high+1,x / sbc high,y / rts"};
}

// A:t1 = t3:t2 * t4:t0 = t2 * t0 + 256 * (t3 * t0 + t4 * t2). The two cross products add up in t3. Small numbers have a
// high byte of 0 or 255, which is -1, and need no table for theirs. The cmp #255 that finds such a byte leaves the
// carry set for the sbc.
HelperSource multiply16ByTable() {
    std::string text = "lda t3 / beq _second / cmp #255 / bne _one / lda #0 / sbc t0 / jmp _first /";
    text += "_one: " + lowProduct("t0", "_one");
    text += "_first: sta t3 /";
    text += "_second: lda t4 / beq _lows / cmp #255 / bne _other / lda t3 / sbc t2 / jmp _both /";
    text += "_other: " + lowProduct("t2", "_other") + "clc / adc t3 /";
    text += "_both: sta t3 /";
    text += "_lows: lda t2 / jsr inner / clc / adc t3 / rts";
    return {.name = "multiply_16_by_table",
            .parameters = "2304",
            .results = "1A",
            .clobbers = "AXY",
            .cellCount = 5,
            .squareCount = kSquaresOfSums,
            .inner = Helper::Multiply8To16ByTable,
            .text = text};
}

// t0 = t0 / t1, with the remainder in A. The dividend's bits leave t0 for A, while the quotient's enter it.
HelperSource divide8() {
    return {.name = "divide_8",
            .parameters = "01",
            .results = "0A",
            .clobbers = "AX",
            .cellCount = 2,
            .text =
                "lda #0 / ldx #8 / asl t0 /"
                "_bit: rol a / cmp t1 / bcc _next / sbc t1 /"
                "_next: rol t0 / dex / bne _bit / rts"};
}

// t1:t0 = t1:t0 / t2, with the remainder in A. If that overflows into a ninth bit, the divisor surely fits.
HelperSource divide16By8() {
    return {.name = "divide_16_by_8",
            .parameters = "012",
            .results = "01A",
            .clobbers = "AX",
            .cellCount = 3,
            .text =
                "lda #0 / ldx #16 /"
                "_bit: asl t0 / rol t1 / rol a / bcs _fits / cmp t2 / bcc _next /"
                "_fits: sbc t2 / inc t0 /"
                "_next: dex / bne _bit / rts"};
}

// The same, one byte after the other, so that each round shifts only one.
HelperSource quickDivide16By8() {
    return {.name = "quick_divide_16_by_8",
            .parameters = "012",
            .results = "01A",
            .clobbers = "AX",
            .cellCount = 3,
            .text =
                // A high byte below the divisor is its own remainder, and the quotient's is 0. The bcc is always taken.
            "lda t1 / ldx #0 / cmp t2 / bcs _both / stx t1 / bcc _low /"
            "_both: txa / ldx #8 / asl t1 /"
            "_high: rol a / cmp t2 / bcc _less / sbc t2 /"
            "_less: rol t1 / dex / bne _high /"
            // With a remainder from the high byte, A may overflow here. The sbc then borrows, hence the sec.
            "_low: ldx #8 / asl t0 /"
            "_bit: rol a / bcs _over / cmp t2 / bcc _next /"
            "_over: sbc t2 / sec /"
            "_next: rol t0 / dex / bne _bit / rts"};
}

// t1:t0 = t1:t0 / t3:t2, with the remainder in t5:t4.
HelperSource quickDivide16() {
    return {.name = "quick_divide_16",
            .parameters = "0123",
            .results = "0145",
            .clobbers = "AXY",
            .cellCount = 6,
            .inner = Helper::QuickDivide16By8,
            .text =
                "ldx t3 / bne _wide / stx t5 / jsr inner / sta t4 / rts /"
                // A divisor of two bytes leaves a quotient of one. So eight rounds do, and the remainder t5:A starts as
                // the dividend's high byte.
                "_wide: lda t1 / ldx #0 / stx t1 / stx t5 / ldx #8 / asl t0 /"
                "_bit: rol a / rol t5 / ldy t5 / cpy t3 / bcc _next / bne _fits / cmp t2 / bcc _next /"
                "_fits: sbc t2 / tay / lda t5 / sbc t3 / sta t5 / tya /"
                "_next: rol t0 / dex / bne _bit / sta t4 / rts"};
}

// The first number is divided by the second, and the remainder is the third. X counts the rounds. `shortcut` runs
// before the first of them, and may lower that count.
HelperSource divide(const std::string& name, uint32_t size, const std::string& shortcut = "") {
    std::string text = "lda #0 /" + eachByte(size, "sta {2} /") + fmt::format("ldx #{} /", 8 * size) + shortcut;

    // The dividend's top bit moves into the remainder.
    text += "_bit: asl t0 /" + eachByte(size, "rol {0} /", 1) + eachByte(size, "rol {2} /");

    // If the divisor fits into that, it is taken off, and the quotient gets a 1.
    text += fmt::format("lda t{} / cmp t{} /", 2 * size, size) + eachByte(size, "lda {2} / sbc {1} /", 1);
    text += "bcc _next /" + eachByte(size, "lda {2} / sbc {1} / sta {2} /") + "inc t0 /";
    text += "_next: dex / bne _bit / rts";

    return {.name = name,
            .parameters = cellDigits(0, 2 * size),
            .results = cellDigits(0, size) + cellDigits(2 * size, size),
            .clobbers = "AX",
            .cellCount = 3 * size,
            .text = text};
}

// Each leading zero byte of the dividend is shifted out whole, which saves eight rounds. A divisor of 0 takes them all,
// so that its quotient is all ones.
HelperSource quickDivide32() {
    return divide("quick_divide_32", 4,
                  "lda t4 / ora t5 / ora t6 / ora t7 / beq _bit /"
                  "_byte: lda t3 / bne _bit /"
                  "lda t2 / sta t3 / lda t1 / sta t2 / lda t0 / sta t1 / lda #0 / sta t0 /"
                  "txa / sec / sbc #8 / tax / bne _byte / rts /");
}

// Divides the magnitudes, and then gives the results their signs.
HelperSource signedDivide(uint32_t size, Helper inner) {
    // Code that negates a number if the N flag is set, and returns. The lda or pla before it sets N, which a jsr keeps.
    const auto negateIfMinus = [&](const char* label, const char* pattern) {
        return fmt::format("{0}: bpl {0}_done / sec /", label) + eachByte(size, pattern) + label + "_done: rts /";
    };
    const uint32_t dividendTop = size - 1;
    const uint32_t divisorTop = 2 * size - 1;

    // The two signs wait on the stack: the remainder's is the dividend's, and the quotient's is the Xor of both.
    std::string text = fmt::format("lda t{} / pha / eor t{} / pha /", dividendTop, divisorTop);
    text += fmt::format("lda t{} / jsr _first /", dividendTop);
    text += fmt::format("lda t{} / bpl _divide / sec /", divisorTop) + eachByte(size, "lda #0 / sbc {1} / sta {1} /");
    text += "_divide: jsr inner /";
    if (size == 1) text += "sta t2 /";  // divide_8 leaves its remainder in A

    // The quotient has taken the dividend's place, so the same code negates it.
    text += "pla / jsr _first / pla /";
    text += negateIfMinus("_rest", "lda #0 / sbc {2} / sta {2} /");
    text += negateIfMinus("_first", "lda #0 / sbc {0} / sta {0} /");

    return {.name = fmt::format("signed_divide_{}", 8 * size),
            .parameters = cellDigits(0, 2 * size),
            .results = cellDigits(0, size) + cellDigits(2 * size, size),
            .clobbers = "AXY",
            .cellCount = 3 * size,
            .inner = inner,
            .text = text};
}

HelperSource shortFormOf(Helper helper, bool forSpeed) {
    switch (helper) {
        case Helper::Multiply8: return multiply8();
        case Helper::Multiply8To16: return multiply8To16();
        case Helper::Multiply16: return multiply16(forSpeed);
        case Helper::Multiply16To32: return multiply16To32();
        case Helper::Multiply32: return multiply32();
        case Helper::Multiply8ByTable: return multiply8ByTable();
        case Helper::Multiply8To16ByTable: return multiply8To16ByTable();
        case Helper::SignedMultiply8To16ByTable: return signedMultiply8To16ByTable();
        case Helper::Multiply16ByTable: return multiply16ByTable();
        case Helper::Divide8: return divide8();
        case Helper::Divide16By8: return divide16By8();
        case Helper::Divide16: return divide("divide_16", 2);
        case Helper::Divide32: return divide("divide_32", 4);
        case Helper::QuickDivide16By8: return quickDivide16By8();
        case Helper::QuickDivide16: return quickDivide16();
        case Helper::QuickDivide32: return quickDivide32();
        case Helper::SignedDivide8: return signedDivide(1, Helper::Divide8);
        case Helper::SignedDivide16: return signedDivide(2, forSpeed ? Helper::QuickDivide16 : Helper::Divide16);
        case Helper::SignedDivide32: return signedDivide(4, forSpeed ? Helper::QuickDivide32 : Helper::Divide32);
    }
    return {};
}

}  // namespace

HelperSource sourceOf(Helper helper, bool forSpeed) {
    HelperSource source = shortFormOf(helper, forSpeed);
    source.text = assemblyOf(source.text);
    return source;
}

}  // namespace poly8::mos6502
