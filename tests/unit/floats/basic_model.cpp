// An accumulator is an exponent, four bytes of mantissa from high to low with their leading 1, and a sign in bit 7 of
// the sixth byte. After FAC2 come a byte that says whether the two signs differ, and FAC1's rounding byte.
#include "tests/unit/floats/basic_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>

namespace poly8::test {
namespace {

struct Entry {
    const char* name;
    uint16_t c64, pet32, cx16;  // 0 where the machine has none
};

constexpr Entry kEntries[] = {
    {"MOVFM", 0xbba2, 0xccd8, 0xfe63},  {"MOVMF", 0xbbd4, 0xcd0a, 0xfe66}, {"CONUPK", 0xba8c, 0xcbc2, 0xfe5a},
    {"MOVAF", 0xbc0c, 0xcd42, 0xfe6c},  {"MOVEF", 0xbc0f, 0xcd45, 0xfe81}, {"FADD", 0xb867, 0xc99d, 0xfe18},
    {"FSUB", 0xb850, 0xc986, 0xfe12},   {"FMULT", 0xba28, 0xcb5e, 0xfe1e}, {"FDIV", 0xbb0f, 0xcc45, 0xfe24},
    {"FADDT", 0xb86a, 0xc9a0, 0xfe1b},  {"FSUBT", 0xb853, 0xc989, 0xfe15}, {"FMULTT", 0xba2b, 0xcb61, 0xfe21},
    {"FDIVT", 0xbb12, 0xcc48, 0xfe27},  {"FPWRT", 0xbf7b, 0xd112, 0xfe39}, {"FADDH", 0xb849, 0xc97f, 0xfe6f},
    {"MUL10", 0xbae2, 0xcc18, 0xfe7b},  {"DIV10", 0xbafe, 0xcc34, 0xfe7e}, {"NEGOP", 0xbfb4, 0xd14b, 0xfe33},
    {"ABS", 0xbc58, 0xcd8e, 0xfe4e},    {"SQR", 0xbf71, 0xd108, 0xfe30},   {"SIN", 0xe26b, 0xd289, 0xfe42},
    {"COS", 0xe264, 0xd282, 0xfe3f},    {"TAN", 0xe2b4, 0xd2d2, 0xfe45},   {"ATN", 0xe30e, 0xd32c, 0xfe48},
    {"LOG", 0xb9ea, 0xcb20, 0xfe2a},    {"INT", 0xbccc, 0xce02, 0xfe2d},   {"NORMAL", 0xb8d7, 0xca0d, 0xfe75},
    {"FCOMP", 0xbc5b, 0xcd91, 0xfe54},  {"SIGN", 0xbc2b, 0xcd61, 0xfe51},  {"QINT", 0xbc9b, 0xcdd1, 0xfe8d},
    {"NEGFAC", 0xb947, 0xca7d, 0xfe78}, {"FLOAT", 0xbc3c, 0xcd72, 0xfe87}, {"FLOATC", 0xbc49, 0xcd7f, 0xfe0f},
    {"GIVAYF", 0xb391, 0xc4bc, 0xfe03}, {"FOUT", 0xbddd, 0xcf93, 0xfe06},  {"SNGFLT", 0xb3a2, 0, 0},
    {"FINLOG", 0, 0, 0xfe90},           {"ZEROFC", 0, 0, 0xfe72},          {"RND", 0xe097, 0xd229, 0xfe57},
    {"MOVFA", 0xbbfc, 0xcd32, 0xfe69},
};

constexpr int kSign = 5;
constexpr int kSignsDiffer = 6;
constexpr uint16_t kText = 0x100;
constexpr uint8_t kGarbage = 0xa5;

double unpacked(uint8_t exponent, const uint8_t* mantissa, uint8_t below, uint8_t sign) {
    double bits = mantissa[0];
    for (const uint8_t next : {mantissa[1], mantissa[2], mantissa[3], below}) bits = bits * 256 + next;
    const double magnitude = exponent == 0 ? 0 : std::ldexp(bits, exponent - 128 - 40);
    return sign >= 0x80 ? -magnitude : magnitude;
}

}  // namespace

BasicModel::BasicModel(simulator::Cpu6502& cpu, const std::string& target) : cpu(cpu), isX16(target == "cx16") {
    const bool isPet = target == "pet32";
    for (const Entry& entry : kEntries) entries[isX16 ? entry.cx16 : isPet ? entry.pet32 : entry.c64] = entry.name;
    entries.erase(0);

    fac1 = &cpu.memory[isX16 ? 0xc3 : isPet ? 0x5e : 0x61];
    fac2 = fac1 + (isX16 ? 7 : 8);
    roundingByte = fac2 + 7;
}

double BasicModel::first() const { return unpacked(fac1[0], fac1 + 1, *roundingByte, fac1[kSign]); }
double BasicModel::second() const { return unpacked(fac2[0], fac2 + 1, 0, fac2[kSign]); }

double BasicModel::stored(uint16_t address) const {
    const uint8_t* bytes = &cpu.memory[address];
    const uint8_t whole[] = {static_cast<uint8_t>(bytes[1] | 0x80), bytes[2], bytes[3], bytes[4]};
    return unpacked(bytes[0], whole, 0, bytes[1]);
}

uint32_t BasicModel::mantissa() const { return uint32_t{fac1[1]} << 24 | fac1[2] << 16 | fac1[3] << 8 | fac1[4]; }

void BasicModel::setMantissa(uint32_t bits) {
    for (int at = 4; at >= 1; --at, bits >>= 8) fac1[at] = bits & 0xff;
}

void BasicModel::setFirst(double value) {
    REQUIRE(std::fabs(value) < 0x1p127);
    int exponent = 0;
    const auto bits = static_cast<uint64_t>(std::ldexp(std::frexp(std::fabs(value), &exponent), 40));
    fac1[0] = value == 0 || exponent < -127 ? 0 : exponent + 128;
    setMantissa(bits >> 8);
    *roundingByte = bits & 0xff;
    fac1[kSign] = value < 0 ? 0xff : 0;
}

void BasicModel::round() {
    const double lastPlace = std::ldexp(1, fac1[0] - 128 - 32);
    if (fac1[0] != 0) setFirst(std::round(first() / lastPlace) * lastPlace);
}

void BasicModel::copyToSecond() {
    std::copy_n(fac1, kSign + 1, fac2);
    *roundingByte = 0;
}

void BasicModel::loadSecond(uint16_t address) {
    std::copy_n(&cpu.memory[address], 5, fac2);
    fac2[kSign] = fac2[1];
    fac2[1] |= 0x80;
    fac2[kSignsDiffer] = fac1[kSign] ^ fac2[kSign];
    cpu.test(fac1[0]);
}

void BasicModel::store(uint16_t address) {
    round();
    std::copy_n(fac1, 5, &cpu.memory[address]);
    cpu.memory[address + 1] &= fac1[kSign] | 0x7f;
}

// Nine digits with no zero before the point, after a space or a minus sign.
void BasicModel::format() {
    std::string digits = fmt::format("{:.9G}", std::fabs(first()));
    if (digits.starts_with("0.")) digits.erase(0, 1);
    const std::string text = (fac1[kSign] >= 0x80 ? "-" : " ") + digits + '\0';
    std::ranges::copy(text, &cpu.memory[kText]);
    setFirst(kGarbage);
}

bool BasicModel::move(const std::string& name) {
    const uint16_t address = cpu.a | cpu.y << 8;
    if (name == "MOVAF") round();
    if (name == "MOVAF" || name == "MOVEF")
        copyToSecond();
    else if (name == "MOVFM")
        setFirst(stored(address));
    else if (name == "MOVFA")
        setFirst(second());
    else if (name == "MOVMF")
        store(cpu.x | cpu.y << 8);
    else if (name == "CONUPK")
        loadSecond(address);
    else
        return false;
    return true;
}

bool BasicModel::calculate(std::string name) {
    if (name == "FADD" || name == "FSUB" || name == "FMULT" || name == "FDIV") {
        loadSecond(cpu.a | cpu.y << 8);
        name += 'T';
    }

    // Commodore's forms for FAC2 rely on what CONUPK leaves.
    if (!isX16 && (name == "FADDT" || name == "FMULTT" || name == "FDIVT" || name == "FPWRT")) {
        CHECK(cpu.zero == (fac1[0] == 0));
        CHECK(((fac1[kSign] ^ fac2[kSign] ^ fac2[kSignsDiffer]) & 0x80) == 0);
    }
    if (name == "FDIVT") round();

    const double x = first();
    const double y = second();
    const std::map<std::string, double> results = {
        {"FADDT", y + x},          {"FSUBT", y - x},
        {"FMULTT", y * x},         {"FDIVT", y / x},
        {"FPWRT", std::pow(y, x)}, {"FADDH", x + 0.5},
        {"MUL10", x * 10},         {"DIV10", x / 10},
        {"SQR", std::sqrt(x)},     {"SIN", std::sin(x)},
        {"COS", std::cos(x)},      {"TAN", std::tan(x)},
        {"ATN", std::atan(x)},     {"LOG", std::log(x)},
        {"INT", std::floor(x)},    {"FINLOG", x + static_cast<int8_t>(cpu.a)}};
    const auto result = results.find(name);
    if (result == results.end()) return false;

    setFirst(result->second);
    std::fill_n(fac2, kSignsDiffer + 1, kGarbage);
    return true;
}

// These leave FAC2 alone.
void BasicModel::convert(const std::string& name) {
    if (name == "NEGOP") setFirst(-first());
    if (name == "ABS") setFirst(std::fabs(first()));
    if (name == "NORMAL") setFirst(first());
    if (name == "ZEROFC") setFirst(0);
    if (name == "FLOAT") setFirst(static_cast<int8_t>(cpu.a));
    if (name == "SNGFLT") setFirst(cpu.y);
    if (name == "GIVAYF") setFirst(static_cast<int16_t>(cpu.a << 8 | cpu.y));
    if (name == "FLOATC") setFirst(cpu.carry ? std::ldexp(mantissa() >> 16, cpu.x - 128 - 16) : NAN);
    if (name == "RND") setFirst(std::fmod(static_cast<double>(calls.size()) * std::numbers::phi, 1));
    if (name == "FOUT") format();
    if (name == "QINT") setMantissa(static_cast<uint32_t>(static_cast<int64_t>(std::floor(first()))));
    if (name == "NEGFAC") {
        setMantissa(~mantissa() + (*roundingByte == 0 ? 1 : 0));
        fac1[kSign] ^= 0xff;
    }
}

void BasicModel::step() {
    const auto entry = entries.find(cpu.pc);
    if (entry == entries.end()) return;
    const std::string& name = entry->second;
    calls.push_back(name);
    if (isX16) REQUIRE(cpu.memory[1] == 4);

    const double difference = name == "FCOMP" ? first() - stored(cpu.a | cpu.y << 8) : first();
    if (!move(name) && !calculate(name)) convert(name);

    // The registers hold nothing of use, but for a few results.
    cpu.a = cpu.x = kGarbage;
    if (name != "MOVAF") cpu.y = kGarbage;
    if (name == "QINT") cpu.y = 0;
    if (name == "FCOMP" || name == "SIGN") cpu.a = difference < 0 ? 0xff : static_cast<uint8_t>(difference > 0);
    if (name == "FOUT") {
        cpu.a = kText & 0xff;
        cpu.y = kText >> 8;
    }
    cpu.pc = cpu.pullWord() + 1;
}

}  // namespace poly8::test
