// The VM and its code generator, on IR text.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "backends/bytecode/generate.hpp"
#include "backends/ir/evaluate.hpp"
#include "tests/support/machines.hpp"
#include "vm/format/file.hpp"
#include "vm/run.hpp"

using namespace poly8;
using Catch::Contains;

namespace {

vm::Program compile(const std::string& text) {
    Diagnostics diagnostics;
    const std::string services = "external exit(i8) at 0\nexternal put(i8) at 1\n";
    return bytecode::generate(test::readIr(services + text, "virtual"), Sources(), diagnostics).value();
}

vm::Program compileMain(const std::string& body) { return compile("function main() entry {\nb0:\n" + body + "}\n"); }

std::string outputOf(const vm::Program& program) {
    StringConsole console;
    const Outcome outcome = vm::run(program, {.stepLimit = 100'000}, console);
    return console.output + outcome.message;
}

// Each trip exchanges two values, which a careless order of moves would make equal.
const std::string kExchange = R"(jump -> b1
b1:
%a = phi i8 b0 i8:97, b1 %b
%b = phi i8 b0 i8:98, b1 %a
%n = phi i8 b0 i8:0, b1 %m
call put %a
%m = add i8 %n, i8:1
%c = ne i8 %m, i8:5
branch %c -> b1, b2
b2:
call put %b
return
)";

}  // namespace

TEST_CASE("each integer operation agrees with constant folding") {
    for (const ir::Type type : {ir::Type::I8, ir::Type::I16, ir::Type::I32}) {
        const uint64_t ones = ir::maskOf(type);
        const std::vector<uint64_t> edges{0, 1, 7, 33, ones / 2, ones / 2 + 1, ones - 6, ones};
        for (size_t number = 0; number < std::size(ir::kOps); ++number) {
            const auto op = static_cast<ir::Op>(number);
            if (!ir::has(op, ir::Arithmetic | ir::Compares)) continue;

            const ir::Type right = ir::has(op, ir::Shifts) ? ir::Type::I8 : type;
            const ir::Type result = ir::has(op, ir::Compares) ? ir::Type::I8 : type;
            std::string body;
            std::string expected;
            for (const uint64_t a : edges) {
                for (const uint64_t b : edges) {
                    const auto value = ir::evaluate(op, result, type, a, b & ir::maskOf(right));
                    if (!value) continue;
                    body += fmt::format(
                        "%v{0} = {1} i{2} i{3}:{4}, i{5}:{6}\n%e{0} = eq i8 %v{0}, i{2}:{7}\ncall put %e{0}\n",
                        expected.size(), ir::kOps[ir::index(op)].text, ir::bitsOf(result), ir::bitsOf(type), a,
                        ir::bitsOf(right), b, *value);
                    expected += '\1';
                }
            }
            INFO(ir::kOps[ir::index(op)].text << ir::bitsOf(type));
            CHECK(outputOf(compileMain(body + "return\n")) == expected);
        }
    }
}

TEST_CASE("phis take their operands at one moment") { CHECK(outputOf(compileMain(kExchange)) == "ababab"); }

TEST_CASE("values survive a recursive call") {
    CHECK(outputOf(compile(R"(function down(i8) {
b0:
%n = param i8 0
%c = eq i8 %n, i8:48
branch %c -> b2, b1
b1:
%m = sub i8 %n, i8:1
call down %m
call put %n
jump -> b2
b2:
return
}
function main() entry {
b0:
call down i8:52
return
})")) == "1234");
}

TEST_CASE("faults stop the program with a reason") {
    CHECK(outputOf(compileMain("%a = pop i8\nreturn\n")) == "stack underflow: more was popped than pushed");
    CHECK(outputOf(compileMain("call main\nreturn\n")) == "stack overflow: calls are nested too deeply");
    CHECK(outputOf(compileMain("goto i16:4660\n")) == "jump to $1234, which is no code");
    CHECK(outputOf(compileMain("trap 0 i8:9, i8:4\n")) == "index 9 is out of bounds for length 4");
    CHECK(outputOf(compileMain("jump -> b1\nb1:\njump -> b1\n")) == "still running after 100000 steps");
}

TEST_CASE("a bytecode file reads back, unless it is cut off, damaged or newer") {
    const std::string bytes = vm::serialize(compileMain(kExchange));
    std::string fault;
    CHECK(outputOf(vm::deserialize(bytes, fault).value()) == "ababab");
    for (size_t at = 0; at < bytes.size(); ++at) {
        std::string damaged = bytes;
        damaged[at] ^= 0x10;
        REQUIRE_FALSE(vm::deserialize(damaged, fault));
        REQUIRE_FALSE(vm::deserialize(bytes.substr(0, at), fault));
    }
    CHECK_FALSE(vm::deserialize("P8VM\3" + bytes.substr(5), fault));
    CHECK_THAT(fault, Contains("version 3") && Contains("newer poly8"));
}

TEST_CASE("a file whose instructions reach outside the VM is refused") {
    const vm::Program sound = compileMain(kExchange);
    const auto faultWith = [&](vm::Instruction first) {
        vm::Program program = sound;
        program.code[0] = first;
        std::string fault;
        vm::deserialize(vm::serialize(program), fault);
        return fault;
    };
    CHECK_THAT(faultWith({vm::Opcode::Move, {1'000'000}}), Contains("faulty instruction"));
    CHECK_THAT(faultWith({vm::Opcode::Jump, {0, 0, 0, 1'000}}), Contains("faulty instruction"));
    CHECK_THAT(faultWith({vm::Opcode::Table, {0, 0, 1'000, 0}}), Contains("faulty instruction"));
    CHECK_THAT(faultWith({vm::Opcode::Service, {0, 0, 0, 999}}), Contains("faulty instruction"));
    CHECK_THAT(faultWith({static_cast<vm::Opcode>(250)}), Contains("faulty instruction"));
}

// The order shows in a .p8vm file, so it must not depend on how a C++ compiler orders a call's arguments.
TEST_CASE("an instruction's constants get their registers from right to left") {
    const vm::Program program =
        compileMain("%a = xor i8 i8:7, i8:9\n%b = concat i16 i8:3, i8:4\ncall put %a\nreturn\n");
    const std::vector<uint64_t> constants(program.registers.begin() + program.firstConstant, program.registers.end());
    CHECK(constants == std::vector<uint64_t>{9, 7, 4, 3});
}
