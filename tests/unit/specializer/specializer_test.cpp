// The specializer, seen through the checked program and the diagnostics.
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "driver/pipeline/compilation.hpp"

using namespace poly8;
using Catch::Contains;
using Names = std::vector<std::string>;

namespace {

class Checked {
public:
    explicit Checked(const std::string& text, driver::CompileOptions options = {}) : compilation(std::move(options)) {
        REQUIRE(compilation.loadText("test.p8", text));
        compilation.advanceTo(driver::Stage::Checked);
    }

    // `declarations` begins on line 2.
    Checked(const std::string& declarations, const std::string& start)
        : Checked("main {\n" + declarations + "\nsub start() {\n" + start + "\n}\n}\n") {}

    const std::vector<sema::Sub*>& subs() const { return compilation.checked->specializations; }

    Names names() const {
        CHECK(errors().empty());
        Names names;
        for (const sema::Sub* sub : subs()) names.emplace_back(sub->name);
        return names;
    }

    // Each error and note as `line: message`.
    Names errors() const {
        Names lines;
        for (const Diagnostic& diagnostic : compilation.diagnostics.all()) {
            if (diagnostic.severity != Severity::Error) continue;
            lines.push_back(at(diagnostic.span) + diagnostic.message);
            for (const Note& note : diagnostic.notes) lines.push_back(at(note.span) + note.message);
        }
        return lines;
    }

    std::string printed() const { return sema::print(*compilation.checked, compilation.sources); }

    driver::Compilation compilation;

private:
    std::string at(Span span) const {
        return span.valid() ? std::to_string(compilation.sources.position(span).line) + ": " : "";
    }
};

const std::string kIdentity = "sub identity(T value) -> T generic(T) { return value }";
const std::string kBoth = "sub both(T a, T b) generic(T) {}";

}  // namespace

TEST_CASE("many calls share one specialization for each type") {
    const Checked program(kIdentity,
                          "word w\nrepeat { w = identity(identity(w)) + identity(1) + (identity(2) as word) }");
    CHECK(program.names() == Names{"identity__word", "identity__ubyte"});
    CHECK(program.subs()[0]->bindings == "T = word");
}

TEST_CASE("modules share a specialization") {
    const std::filesystem::path folder = "specializer_test_modules";
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "tools.p8") << "tools {\n" << kIdentity << "\nsub use() { void identity(300) }\n}\n";
    const Checked program("%import tools\nmain {\nsub start() { void tools.identity(cx16.r0) }\n}\n",
                          driver::CompileOptions{.sourceFolders = {folder.string()}});
    std::filesystem::remove_all(folder);
    CHECK(program.names() == Names{"identity__uword"});
    CHECK(program.subs()[0]->parent->name == "tools");
}

TEST_CASE("an entry is registered before its body is checked, so recursion finds it") {
    const Checked program("sub ping(T n) generic(T) { pong(n) }\nsub pong(T n) generic(T) { ping(n) }", "ping(1)");
    REQUIRE(program.names() == Names{"ping__ubyte", "pong__ubyte"});
    const auto calleeOf = [](const sema::Sub* sub) { return sub->body.at(0)->as<sema::Evaluate>().expression->symbol; };
    CHECK(calleeOf(program.subs()[0]) == program.subs()[1]);
    CHECK(calleeOf(program.subs()[1]) == program.subs()[0]);
}

TEST_CASE("an unused generic makes nothing, and neither do the generics that it calls") {
    const Checked program(kIdentity + "\nsub unused(T value) generic(T) { void identity(7) }", "");
    CHECK(program.names().empty());
    CHECK(program.printed() == "main {\n    sub start() {\n    }\n}\n");
}

TEST_CASE("the layout of each array is part of the key, and its length is not") {
    const Checked program("uword[2] a\nuword[9] b\nuword[2] @nosplit c\nsub one(T[] x) generic(T) {}\n" + kBoth,
                          "one(a)\none(b)\none(c)\nboth(c, a)");
    CHECK(program.names() == Names{"one__uword__split", "one__uword", "both__array_uword__split_2"});
}

TEST_CASE("a specialization's name gives way to the program's own") {
    CHECK(Checked(kIdentity + "\nubyte identity__ubyte", "void identity(1)").names() == Names{"identity__ubyte_2"});
}

TEST_CASE("literals take the first type that holds them all, unless another argument gives one") {
    const auto [arguments, type] = GENERATE(table<std::string, std::string>({
        {"1, 255", "ubyte"},
        {"1, -1", "byte"},
        {"200, -1", "word"},
        {"1, $00ff", "uword"},
        {"40000, -1", "long"},
        {"1, cx16.r0s", "word"},
        {"cx16.r0s * cx16.r0s, cx16.r1s", "word"},
        {"cx16.r0s & 15, 1", "uword"},
        {"0, &cx16.r0", "pointer"},
        {"\"text\", 0", "ptr_ubyte"},
        {"UNTYPED, 1", "ubyte"},
        {"TYPED, 1", "long"},
        {"'a', 1", "ubyte"},
    }));
    const Checked program(kBoth + "\nconst UNTYPED = 5\nconst long TYPED = 5", "both(" + arguments + ")");
    CHECK(program.names() == Names{"both__" + type});
}

TEST_CASE("the clone has concrete types wherever the generic had a variable") {
    const Checked program("sub f(T value) -> ubyte generic(T) {\nT[2] pair\npair[0] = 7 as T\nreturn sizeof(T)\n}",
                          "void f<long>(1)");
    CHECK_THAT(program.printed(), Contains("    sub f__long(long value) -> ubyte reentrant {  ; T = long\n"
                                           "        long[2] pair\n"
                                           "        pair[0] = 7\n"
                                           "        return 4\n"));
}

TEST_CASE("an error in a specialization has a note for each call that led there") {
    const Checked program(
        "sub inner(U value) generic(U) { value++ }\nsub outer(T value, V other) generic(T, V) { inner(other) }",
        "outer(1, 2)\nouter(1, true)");
    CHECK(program.errors() == Names{"2: '+' cannot be used on bool and 1; cast the bool with 'as ubyte'",
                                    "3: in 'inner' with U = bool, called here",
                                    "6: in 'outer' with T = ubyte, V = bool, called here"});
}

TEST_CASE("a long chain is cut in the middle, and shows how the types grow") {
    const Names errors = Checked("sub grow(T value) generic(T) { grow(&&value) }", "grow(1)").errors();
    REQUIRE(errors.size() == 10);
    CHECK(errors[0] == "2: specializing 'grow' keeps making new types; the chain stops at depth 64");
    CHECK(errors[5] == "... and 56 more steps ...");
    CHECK(errors[8] == "2: in 'grow' with T = ^^ubyte, called here");
    CHECK(errors[9] == "4: in 'grow' with T = ubyte, called here");
}

TEST_CASE("a long chain that makes no new types is no runaway") {
    std::string declarations = "sub f100(T value) generic(T) {}";
    for (int i = 0; i < 100; i++)
        declarations +=
            "\nsub f" + std::to_string(i) + "(T value) generic(T) { f" + std::to_string(i + 1) + "(value) }";
    CHECK(Checked(declarations, "f0(1)").names().size() == 101);
}

TEST_CASE("an unmet requirement lands on the call, with the cases and the way there") {
    const Checked program(
        "overload show(T value) generic(T)\ncase show(str text) {}\ncase show(T[] all) generic(T) requires(show(T)) "
        "{}\n"
        "sub log(T value) generic(T) requires(show(T)) {}",
        "log([70000])");
    CHECK(program.errors() == Names{"7: the overload 'show' has no case for long; it has cases for str, T[]",
                                    "4: 'show' requires this, with T = long",
                                    "5: 'log' requires this, with T = long[]"});
}

TEST_CASE("cases overlap exactly when some type matches both") {
    const auto [one, other, overlaps] = GENERATE(table<std::string, std::string, bool>({
        {"^^A", "^^^^A", true},
        {"^^A", "A[]", false},
        {"A", "A[]", true},
        {"^^Pair<A, A>", "^^Pair<A, ubyte>", true},
        {"^^Pair<A, A>", "^^Pair<A, ^^A>", false},
        {"^^Pair<A, word>", "^^Pair<A, uword>", false},
        {"^^Pair<A, ^^A>", "^^Pair<^^A, ^^^^A>", true},
    }));
    const Checked program("struct Pair generic(A, B) { A first }\noverload f(T value) generic(T)\ncase f(" + one +
                              " value) generic(A) {}\ncase f(" + other + " value) generic(A) {}",
                          "");
    const Names both = {"5: the cases of 'f' for " + other + " and for " + one + " could match the same type",
                        "4: the other case is here"};
    CHECK(program.errors() == (overlaps ? both : Names{}));
}

TEST_CASE("an overlap of a pointer with a str says why") {
    const Checked program("overload f(T value) generic(T)\ncase f(str text) {}\ncase f(^^T target) generic(T) {}", "");
    CHECK_THAT(program.errors().at(0), Contains("because a str is a ^^ubyte"));
}
