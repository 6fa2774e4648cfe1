// How the driver reports its own faults, which no input is meant to reach.
#include "driver/reports/report.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <cstdio>

#include "support/internal_error.hpp"

using namespace poly8;

namespace {

// The exit status, and what was printed on stderr.
std::pair<int, std::string> reported(const Sources& sources, const std::function<int()>& work) {
    std::FILE* capture = std::tmpfile();
    const int saved = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    Diagnostics diagnostics;
    const int status = driver::reporting(diagnostics, sources, {}, work);
    dup2(saved, STDERR_FILENO);
    close(saved);
    std::string text(1000, '\0');
    std::rewind(capture);
    text.resize(std::fread(text.data(), 1, text.size(), capture));
    std::fclose(capture);
    return {status, text};
}

}  // namespace

TEST_CASE("an internal error says so, with the source position, and has status 3") {
    Sources sources;
    const FileId file = sources.add("game.p8", "main {\n  x++\n}\n");
    const auto [status, text] =
        reported(sources, [&]() -> int { internalError("no register is free", {file, 9, 12}); });
    CHECK(status == 3);
    CHECK(text ==
          "game.p8:2:3: error: internal error: no register is free\n    x++\n    ^~~\n"
          "poly8: note: this is a fault in poly8, not in the program; please report it\n");
}

TEST_CASE("any other exception is an internal error too, but running out of memory is not") {
    CHECK(reported({}, []() -> int { throw std::out_of_range("map::at"); }).first == 3);
    CHECK(reported({}, []() -> int { throw std::bad_alloc(); }) ==
          std::pair<int, std::string>(1, "poly8: error: out of memory\n"));
}

TEST_CASE("an internal error without a position takes that of the source last reached") {
    Sources sources;
    const FileId file = sources.add("game.p8", "main {\n  x++\n}\n");
    const auto [status, text] = reported(sources, [&]() -> int {
        noteProgress({file, 9, 12});
        throw std::out_of_range("map::at");
    });
    CHECK(status == 3);
    CHECK(text.starts_with("game.p8:2:3: error: internal error: map::at\n"));
}

TEST_CASE("a crash is an internal error at the source last reached") {
    Sources sources;
    const FileId file = sources.add("game.p8", "main {\n  x++\n}\n");
    const auto [status, text] = reported(sources, [&] {
        if (fork() == 0) {
            driver::catchCrashes();
            noteProgress({file, 9, 12});
            std::raise(SIGSEGV);
            _exit(0);
        }
        int state = 0;
        wait(&state);
        return WEXITSTATUS(state);
    });
    CHECK(status == 3);
    CHECK(text.starts_with("game.p8:2:3: error: internal error: the compiler crashed\n"));
}
